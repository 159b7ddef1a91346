// One flight: its verdict, and the frame, map and dialogue of the chosen glimpse.
"use strict";

const Flight = (() => {
  const { html, number } = Dom;
  const SPEAKERS = { reply: "Reply", correction: "Correction", collision: "Collision" };

  /** The text as logged, with its tags dimmed and its action in bold. */
  function marked(text) {
    let isAction = false;
    return text.split(/(<\/?(?:action|reasoning)>)/i).map((part, n) => {
      if (n % 2 === 0) return isAction ? html("b", {}, part) : part;
      isAction = part.toLowerCase() === "<action>";
      return html("span", { class: "tag" }, part);
    });
  }

  function dialogue(step) {
    const said = step.messages.map(([kind, text]) =>
      html(
        "div",
        { class: `message ${kind}` },
        html("h3", {}, SPEAKERS[kind] ?? "Message"),
        html("p", {}, marked(text)),
      ),
    );
    const isAnswered = step.messages.some(([kind]) => kind === "reply");
    return [said, !isAnswered && html("p", { class: "note" }, "No reply was logged here.")];
  }

  const figure = (kind, content, ...caption) =>
    html("figure", { class: kind }, content, html("figcaption", {}, caption));

  const key = (kind, text) => html("span", { class: `key ${kind}` }, text);

  function pictures(flight, flights, at, goTo) {
    const step = flight.steps[at];
    const frame = step.frame
      ? html("img", { src: step.frame, alt: `What the drone saw at glimpse ${step.glimpse}` })
      : html("div", { class: "missing" }, "No frame");
    return [
      flight.frames === "yes" && figure("frame", frame, "What the agent saw"),
      figure(
        "plan",
        FlightMap.plan(flight, flights, at, goTo),
        key("target", "target"),
        key("sight", "in view"),
        flights.length > 1 && key("other", "other flight"),
      ),
      figure(
        "altitude",
        FlightMap.profile(flight, flights, at, goTo),
        html("span", {}, "Altitude (m) by glimpse"),
        key("low", "low enough"),
      ),
    ];
  }

  function heading(index, flight) {
    const facts = [
      `${flight.suite} ${flight.environment}`,
      flight.target && `target: ${flight.target}`,
      flight.agent !== "unknown" && `agent: ${flight.agent}`,
      flight.version !== "unknown" && `benchmark ${flight.version}`,
      flight.kind !== "real" && flight.kind,
    ];
    return html(
      "header",
      {},
      html("h2", {}, flight.model, html("small", {}, `${flight.run}, episode ${flight.number}`)),
      html("p", { class: "facts" }, facts.filter(Boolean).map((fact) => html("span", {}, fact))),
      html(
        "p",
        { class: "verdict", "data-outcome": flight.outcome },
        List.outcome(index, flight),
        html("span", { class: "reason" }, flight.reason),
      ),
    );
  }

  function briefing({ prompt, example }) {
    if (!prompt && !example) return null;
    return html(
      "details",
      { class: "briefing" },
      html("summary", {}, example ? "Prompt and example picture" : "Prompt"),
      example && html("img", { src: example, alt: "The example of the target", loading: "lazy" }),
      prompt && html("p", {}, prompt),
    );
  }

  /** The element, and `show(n)`, which turns it to the flight's nth glimpse. */
  function panel(index, flight, flights, goTo) {
    const stage = html("div", { class: "stage" });
    const element = html(
      "article",
      { class: "flight card", "data-frames": flight.frames },
      heading(index, flight),
      stage,
      briefing(flight),
    );

    function show(wanted) {
      if (!flight.steps.length) return;
      const at = Math.min(wanted, flight.steps.length - 1);
      const step = flight.steps[at];
      const [x, y, z] = step.position.map(number);
      const title = `${wanted > at ? "Ended at glimpse" : "Glimpse"} ${step.glimpse}`;
      stage.replaceChildren(
        html("div", { class: "pictures" }, pictures(flight, flights, at, goTo)),
        html(
          "div",
          { class: "dialogue" },
          html(
            "p",
            { class: "position", "aria-live": "polite" },
            html("b", {}, title),
            html("span", {}, `x ${x}, y ${y}, z ${z} m from the target`),
          ),
          dialogue(step),
        ),
      );
    }

    return { element, show };
  }

  return { panel };
})();
