-- The altitude of the winning position that is nearest to this one. The winning positions form a
-- pyramid with its tip at the target, and the nearest is inside it, on a face or on an edge.
create macro winning_altitude_m(x_m, y_m, z_m, ceiling_m) as
greatest(0, least(
    ceiling_m,
    greatest(z_m, (z_m + greatest(abs(x_m), abs(y_m))) / 2, (z_m + abs(x_m) + abs(y_m)) / 3)
))
