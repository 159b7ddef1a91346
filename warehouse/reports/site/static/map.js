// A flight from above and from the side. Flights that are compared share their scales.
"use strict";

const FlightMap = (() => {
  const { svg, number } = Dom;
  const SIZE = 300;
  const MARGINS = { left: 36, right: 14, top: 14, bottom: 24 };

  /** The greatest of 1, 2, 5, 10, 20, ... that is at most `most`. */
  function roundStep(most) {
    const power = 10 ** Math.floor(Math.log10(most));
    return power * [5, 2, 1].find((factor) => factor * power <= most * 1.001);
  }

  function multiples(step, from, to) {
    const first = Math.ceil(from / step);
    const length = Math.min(20, Math.floor(to / step) - first + 1);
    return Array.from({ length }, (_, n) => (first + n) * step);
  }

  const line = (kind, x1, y1, x2, y2) => svg("line", { class: kind, x1, y1, x2, y2 });
  const text = (x, y, anchor, words) => svg("text", { x, y, "text-anchor": anchor }, words);
  const trail = (kind, points) => svg("polyline", { class: kind, points: points.join(" ") });

  /** The path of each flight, with this one's glimpses as dots that lead to them. */
  function paths(flight, flights, at, place, goTo) {
    const points = flight.steps.map(place);
    const dot = ([cx, cy], n) =>
      svg(
        "circle",
        { class: n <= at ? "stop flown" : "stop", cx, cy, r: 3.5, click: () => goTo(n) },
        svg("title", {}, `Glimpse ${flight.steps[n].glimpse}`),
      );
    return [
      flights.filter((each) => each !== flight).map((o) => trail("other", o.steps.map(place))),
      trail("ahead", points.slice(at)),
      trail("behind", points.slice(0, at + 1)),
      points.map(dot),
      svg("circle", { class: "drone", cx: points[at][0], cy: points[at][1], r: 6 }),
    ];
  }

  /** From above, the same way up as the flight's frames. */
  function plan(flight, flights, at, goTo) {
    const positions = [[0, 0], ...flights.flatMap((each) => each.steps.map((s) => s.position))];
    const ranges = [0, 1].map((axis) => {
      const values = positions.map((position) => position[axis]);
      return [Math.min(...values), Math.max(...values)];
    });
    const span = Math.max(40, ...ranges.map(([low, high]) => (high - low) * 1.5));
    const [left, top] = ranges.map(([low, high]) => (low + high - span) / 2);
    const scale = SIZE / span;
    const toX = (x) => (x - left) * scale;
    const toY = (y) => (flight.is_y_up ? top + span - y : y - top) * scale;
    const step = roundStep(span / 4);
    const [x, y, z] = flight.steps[at].position;
    const reach = Math.max(0, z * scale);
    const sight = { x: toX(x) - reach, y: toY(y) - reach, width: 2 * reach, height: 2 * reach };
    const [tx, ty] = [toX(0), toY(0)];
    return svg(
      "svg",
      { class: "map", viewBox: `0 0 ${SIZE} ${SIZE}`, role: "img", "aria-label": "Flight path" },
      multiples(step, left, left + span).map((v) => line("grid", toX(v), 0, toX(v), SIZE)),
      multiples(step, top, top + span).map((v) => line("grid", 0, toY(v), SIZE, toY(v))),
      svg("rect", { class: "sight", ...sight }),
      paths(flight, flights, at, ({ position }) => [toX(position[0]), toY(position[1])], goTo),
      svg("path", { class: "target", d: `M${tx - 6} ${ty - 6}l12 12m0 -12l-12 12` }),
      line("ruler", 12, SIZE - 10, 12 + step * scale, SIZE - 10),
      text(12, SIZE - 16, "start", `${number(step)} m`),
    );
  }

  /** Altitude by glimpse. The band is where the drone is low enough. */
  function profile(flight, flights, at, goTo) {
    const { left, right, top, bottom } = MARGINS;
    const height = flight.frames === "yes" ? SIZE / 2 : SIZE; // under the map, or beside it
    const altitudes = flights.flatMap((each) => each.steps.map((s) => s.position[2]));
    const highest = Math.max(10, flight.low_enough, ...altitudes);
    const lowest = Math.min(0, ...altitudes);
    const last = Math.max(1, ...flights.map((each) => each.steps.at(-1).glimpse));
    const toX = (glimpse) => left + 8 + (glimpse / last) * (SIZE - left - right - 8);
    const toY = (z) => top + ((highest - z) / (highest - lowest)) * (height - top - bottom);
    const y = toY(flight.low_enough);
    const band = { x: left, y, width: SIZE - left, height: Math.max(0, toY(lowest) - y) };
    return svg(
      "svg",
      { class: "profile", viewBox: `0 0 ${SIZE} ${height}`, role: "img", "aria-label": "Altitude" },
      svg("rect", { class: "low", ...band }),
      multiples(roundStep((highest - lowest) / 2), lowest, highest).map((z) => [
        line("grid", left, toY(z), SIZE, toY(z)),
        text(left - 4, toY(z) + 3, "end", number(z)),
      ]),
      multiples(Math.ceil(last / 10), 0, last).map((n) => text(toX(n), height - 5, "middle", n)),
      paths(flight, flights, at, (step) => [toX(step.glimpse), toY(step.position[2])], goTo),
    );
  }

  return { plan, profile };
})();
