"""What happens once, at import or compile time: turning functions of one boat into kernels, and launching them."""
