"""Every force on a boat, by source. Each is also added to its row of `report`, unless that is `None`."""

from harbor_gym.jit.compiling import Record, inlined, subroutine
from harbor_gym.physics.actuators import drive_force
from harbor_gym.physics.added_mass import sum_strips, use_measured_added_mass, wet_share
from harbor_gym.physics.algebra import NO_FORCE, Stiffness, Wrench, plus, stiffer, times
from harbor_gym.physics.buoyancy import pressure_forces
from harbor_gym.physics.foil import foil_force
from harbor_gym.physics.frames import Rotation, rotation, water_velocity
from harbor_gym.physics.helm import usual_swing
from harbor_gym.physics.hull import hull_force
from harbor_gym.physics.immersion import immerse
from harbor_gym.physics.oars import oars_force
from harbor_gym.physics.planing import planing_force, planing_share
from harbor_gym.physics.sail import sail_force
from harbor_gym.physics.wind import wind_force
from harbor_gym.specs.weather import GRAVITY_M_S2

SOURCES = (
    "gravity", "buoyancy", "waves", "planing", "hull", "wind", "rudder", "keel", "sail", "oars", "external",
    "propeller", "waterjet", "bow_thruster", "stern_thruster",  # a drive's row in the table names its own
)  # fmt: skip
GRAVITY, BUOYANCY, WAVES, PLANING, HULL, WIND, RUDDER, KEEL, SAIL, OARS, EXTERNAL = range(11)


@inlined
def _note(report: Record, source: int, force: Wrench) -> Wrench:
    if report is not None:
        for axis in range(6):
            report[source, axis] += force[axis]
    return force


@inlined
def _weight(model: Record, boat: Record) -> Wrench:
    r = rotation(boat)
    return times(model.mass_kg * boat.mass_scale * GRAVITY_M_S2, (r[6], r[7], r[8], 0.0, 0.0, 0.0))


@subroutine
def _support(model: Record, boat: Record, sea: Record, wet: Record, dt: float, report: Record) -> tuple[Wrench, float]:
    """Fill in `wet`, and find the forces that carry the boat. Also returns how far it is planing."""
    hull = model.hull
    immerse(hull, boat, sea, wet, dt)
    sum_strips(hull, wet)
    if hull.has_added_mass:
        use_measured_added_mass(hull, wet, wet_share(wet, model.calm))
    buoyancy, waves, slamming = pressure_forces(model, boat, wet, dt)
    total = plus(_note(report, GRAVITY, _weight(model, boat)), _note(report, BUOYANCY, buoyancy))
    total = plus(total, plus(_note(report, WAVES, waves), slamming))
    for axis in range(6):
        boat.slamming[axis] = slamming[axis]
    planing = planing_share(hull, boat)
    if planing > 0.0:
        total = plus(total, _note(report, PLANING, planing_force(hull, boat, wet, buoyancy, planing, dt)))
    return total, planing


@inlined
def sum_forces(
    model: Record, boat: Record, sea: Record | None, wet: Record, r: Rotation, dt: float, report: Record
) -> tuple[Wrench, Stiffness]:
    """With a `sea` the boat is free, and `wet` is filled in here. Without one it is held, and `wet` is only read."""
    total, planing = NO_FORCE, 0.0
    if sea is None:
        _note(report, BUOYANCY, times(-1.0, _note(report, GRAVITY, _weight(model, boat))))
    else:
        total, planing = _support(model, boat, sea, wet, dt, report)

    nu, usual = water_velocity(boat), usual_swing(model, boat)
    force, stiffness = hull_force(model, boat, wet, nu, planing)
    total = plus(total, _note(report, HULL, force))
    total = plus(total, _note(report, WIND, wind_force(model, boat, r)))

    # Foils are listed by the propeller whose race they are in, and those in none come first.
    foil, race = 0, (0.0, 0.0)
    for drive in range(-1, model.drive_count):
        if drive >= 0:
            force, race = drive_force(model, boat, wet, nu, drive, usual, dt)
            total = plus(total, _note(report, model.actuators[drive].source, force))
        while foil < model.foil_count and model.foils[foil].propeller == drive:
            force, foil_stiffness = foil_force(model, boat, wet, nu, foil, usual, race)
            total = plus(total, _note(report, RUDDER if model.foils[foil].helm >= 0 else KEEL, force))
            stiffness = stiffer(stiffness, foil_stiffness)
            foil += 1
    if model.sail.control >= 0:
        total = plus(total, _note(report, SAIL, sail_force(model, boat, wet)))
    if model.oars.control >= 0:
        total = plus(total, _note(report, OARS, oars_force(model, boat, wet)))
    given = boat.external_force
    external = (given[0], given[1], given[2], given[3], given[4], given[5])
    return plus(total, _note(report, EXTERNAL, external)), stiffness
