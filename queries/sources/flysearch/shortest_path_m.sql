-- The distance from a position to the nearest winning one, which has the target in view and is at
-- most ceiling_m high. Obstacles are ignored, so no successful flight can be shorter.
create macro shortest_path_m(x_m, y_m, z_m, ceiling_m) as
sqrt(
    greatest(0, abs(x_m) - winning_altitude_m(x_m, y_m, z_m, ceiling_m)) ** 2
    + greatest(0, abs(y_m) - winning_altitude_m(x_m, y_m, z_m, ceiling_m)) ** 2
    + (z_m - winning_altitude_m(x_m, y_m, z_m, ceiling_m)) ** 2
)
