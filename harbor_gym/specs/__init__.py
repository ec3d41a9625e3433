"""What users write, validated: boats, harbours and weather."""
