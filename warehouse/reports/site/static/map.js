// A flight from above and from the side. Flights that are compared share their scales.
// All coordinates are in percent, so text and lines have the same size on every screen.
"use strict";

const FlightMap = (() => {
  const { svg, number, placed, trail, ticks } = Dom;
  const MOST_DOTS = 40; // more would hide the path

  const located = (flight) => flight.steps.filter((step) => step.position);
  const line = (kind, x1, y1, x2, y2) => placed("line", kind, { x1, y1, x2, y2 });
  const text = (kind, x, y, words) => placed("text", kind, { x, y }, words);

  function extent(values) {
    return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  }

  /** The path of each flight, with this one's glimpses as dots that lead to them. */
  function paths(flight, flights, now, place, goTo) {
    const steps = located(flight);
    const at = steps.indexOf(now);
    const points = steps.map(place);
    const flown = steps.filter((step) => !step.is_stray).length; // stray positions come last
    const every = Math.ceil(steps.length / MOST_DOTS);
    const hasHit = (step) => step.messages.some(([kind]) => kind === "collision");
    const dots = steps.map((step, n) => {
      if (n % every) return null;
      const [cx, cy] = points[n];
      const kind = `stop${n <= at && n < flown ? " flown" : ""}${hasHit(step) ? " hit" : ""}`;
      const dot = placed("circle", kind, { cx, cy }, svg("title", {}, `Glimpse ${step.glimpse}`));
      dot.setAttribute("r", every > 1 ? 2 : 3.5);
      dot.addEventListener("click", () => goTo(step.glimpse));
      return dot;
    });
    const drone = placed("circle", "drone", { cx: points[at][0], cy: points[at][1] });
    drone.setAttribute("r", 6);
    const others = flights.filter((each) => each !== flight);
    return svg(
      "g",
      { class: every > 1 && "dense" },
      others.map((other) => trail("other", located(other).map(place))),
      trail("ahead", points.slice(at, flown)),
      trail("behind", points.slice(0, Math.min(at + 1, flown))),
      flown < steps.length && trail("stray", points.slice(flown)),
      every > 1 && trail("recent", points.slice(Math.max(0, at - 10), at + 1)),
      dots,
      drone,
    );
  }

  /** From above, the same way up as the flight's frames. */
  function plan(flight, flights, now, goTo) {
    const positions = [[0, 0], ...flights.flatMap(located).map((step) => step.position)];
    const ranges = [0, 1].map((axis) => extent(positions.map((position) => position[axis])));
    const span = Math.max(40, ...ranges.map(([low, high]) => (high - low) * 1.4));
    const [left, bottom] = ranges.map(([low, high]) => (low + high - span) / 2);
    const toX = (x) => ((x - left) / span) * 100;
    const toY = (y) => ((flights[0].is_y_up ? bottom + span - y : y - bottom) / span) * 100;
    const [xs, ys] = [left, bottom].map((from) => ticks(from, from + span, 4));
    const [x, y, z] = now.position;
    const reach = Math.max(0, (z / span) * 100);
    const sight = { x: toX(x) - reach, y: toY(y) - reach, width: 2 * reach, height: 2 * reach };
    const cross = svg("path", { class: "target", d: "M-6 -6l12 12m0 -12l-12 12" });
    return svg(
      "svg",
      { class: "map", role: "img", "aria-label": "Flight path" },
      xs.map((each) => line("grid", toX(each), 0, toX(each), 100)),
      ys.map((each) => line("grid", 0, toY(each), 100, toY(each))),
      placed("rect", "sight", sight),
      paths(flight, flights, now, ({ position }) => [toX(position[0]), toY(position[1])], goTo),
      placed("svg", "stretched", { x: toX(0), y: toY(0) }, cross),
      line("ruler", 4, 96, 4 + toX(xs[1]) - toX(xs[0]), 96),
      text("start", 4, 93, `${number(xs[1] - xs[0])} m`),
    );
  }

  /** Altitude by glimpse. The band is where the drone is low enough. */
  function profile(flight, flights, now, goTo) {
    const steps = flights.flatMap(located);
    const altitudes = steps.map((step) => step.position[2]);
    const [lowest, highest] = extent([0, 10, flight.low_enough ?? 0, ...altitudes]);
    const [, last] = extent([1, ...steps.map((step) => step.glimpse)]);
    const toX = (glimpse) => 21 + (glimpse / last) * 72;
    const toY = (z) => 8 + ((highest - z) / (highest - lowest)) * 76;
    const y = toY(flight.low_enough ?? lowest);
    const glimpses = ticks(0, last, 2).filter(Number.isInteger);
    return svg(
      "svg",
      { class: "profile", role: "img", "aria-label": "Altitude" },
      placed("rect", "low", { x: 17, y, width: 83, height: Math.max(0, toY(lowest) - y) }),
      ticks(lowest, highest, 2).map((z) => [
        line("grid", 17, toY(z), 100, toY(z)),
        text("end", 15, toY(z), number(z)),
      ]),
      glimpses.map((glimpse) => text("middle", toX(glimpse), 97, glimpse)),
      paths(flight, flights, now, (step) => [toX(step.glimpse), toY(step.position[2])], goTo),
    );
  }

  return { located, plan, profile };
})();
