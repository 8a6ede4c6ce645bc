"""One inverter's share of the train, on the slope where its first torque just holds its first speed."""

from tractiondiag_core.simulate.drive.parameters import PERIOD_S, TRAIN


class Train:
    def __init__(self, shaft_speed: float, torque: float) -> None:
        self.shaft_speed = shaft_speed  # of the motors, rad/s
        self._slope_and_rolling_n = self._force_less_drag(torque)

    def advance(self, torque: float) -> None:
        """Run one control period under the torque of all the motors. The train stops rather than rolls back."""
        acceleration = (self._force_less_drag(torque) - self._slope_and_rolling_n) / TRAIN.mass_kg
        self.shaft_speed = max(0.0, self.shaft_speed + acceleration * TRAIN.radians_per_metre * PERIOD_S)

    def _force_less_drag(self, torque: float) -> float:
        return torque * TRAIN.radians_per_metre - TRAIN.drag * (self.shaft_speed / TRAIN.radians_per_metre) ** 2
