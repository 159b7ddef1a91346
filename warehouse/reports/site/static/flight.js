// One trial: its verdict and cautions, and for a flight the frame, map and dialogue of a glimpse.
"use strict";

const Flight = (() => {
  const { html, number } = Dom;
  const SPEAKERS = { reply: "Reply", correction: "Correction", collision: "Collision" };
  const TAGS = /<\/?(?:action|reasoning)>/gi;

  /** The text as logged, with its tags dimmed, its action in bold and the search highlighted. */
  function marked(text, says) {
    let isAction = false;
    const styled = (piece) =>
      piece.split(new RegExp(`(${TAGS.source})`, "i")).map((part, n) => {
        if (n % 2 === 0) return isAction ? html("b", {}, part) : part;
        isAction = part.toLowerCase() === "<action>";
        return html("span", { class: "tag" }, part);
      });
    const pieces = says ? text.split(Search.pattern(says)) : [text];
    return pieces.map((piece, n) => (n % 2 ? html("mark", {}, styled(piece)) : styled(piece)));
  }

  function dialogue(step, says) {
    const said = step.messages.map(([kind, text]) =>
      html(
        "div",
        { class: `message ${kind}` },
        html("h3", {}, SPEAKERS[kind] ?? "Message"),
        html("p", {}, marked(text, kind === "reply" && says)),
      ),
    );
    const isAnswered = step.messages.some(([kind]) => kind === "reply");
    const why = step.is_stray
      ? "This position lies beyond the dialogue, and may be left from an earlier flight."
      : "No reply was logged here.";
    return [said, !isAnswered && html("p", { class: "note" }, why)];
  }

  const figure = (kind, content, ...caption) =>
    html("figure", { class: kind }, content, html("figcaption", {}, caption));

  const key = (kind, text) => html("span", { class: `key ${kind}` }, text);

  /** The maps stand at the last position that was logged up to this step. */
  function pictures(flight, flights, step, { goTo, zoom }) {
    const alt = `What the drone saw at glimpse ${step.glimpse}`;
    const enlarge = { class: "zoom", title: "Enlarge or shrink the frames", click: zoom };
    const frame = step.frame
      ? html("button", enlarge, html("img", { src: Data.url(step.frame), alt }))
      : html("div", { class: "missing" }, "No frame");
    const located = FlightMap.located(flight);
    const now = located.findLast((each) => each.glimpse <= step.glimpse) ?? located[0];
    return [
      flight.frames === "yes" && figure("frame", frame, "What the agent saw"),
      now && [
        figure(
          "plan",
          FlightMap.plan(flight, flights, now, goTo),
          key("target", "target"),
          key("sight", "in view"),
          flights.length > 1 && key("other", "other flight"),
          located.at(-1).is_stray && key("stray", "beyond the dialogue"),
        ),
        figure(
          "altitude",
          FlightMap.profile(flight, flights, now, goTo),
          html("span", {}, "Altitude (m) by glimpse"),
          flight.low_enough != null && key("low", "low enough"),
        ),
      ],
    ];
  }

  function heading(contents, flight, letter) {
    const isKnown = (value) => value && value !== "unknown";
    const facts = [
      [flight.suite, flight.environment].filter(isKnown).join(" "),
      flight.target && `target: ${flight.target}`,
      isKnown(flight.agent) && `agent: ${flight.agent}`,
      isKnown(flight.version) && `benchmark ${flight.version}`,
      flight.kind !== "real" && flight.kind,
    ];
    const noun = contents.sources[flight.source].trial;
    return html(
      "header",
      {},
      html(
        "h2",
        { "data-letter": letter },
        flight.model,
        html("small", {}, `${flight.run}, ${noun} ${flight.number}`),
      ),
      html("p", { class: "facts" }, facts.filter(Boolean).map((fact) => html("span", {}, fact))),
      letter && List.outcome(contents, flight),
    );
  }

  function verdict(contents, flight) {
    const notes = contents.columns.filter((each) => each.group === "Notes" && flight[each.key]);
    return html(
      "div",
      { class: "findings" },
      html(
        "p",
        { class: "verdict", "data-outcome": flight.outcome },
        List.outcome(contents, flight),
        html("span", { class: "reason" }, flight.reason),
      ),
      flight.cautions?.map((caution) => Dom.notice(html("b", {}, "Caution: "), caution)),
      notes.map(({ key, label }) => html("p", { class: "note" }, `${label}: ${flight[key]}`)),
    );
  }

  const definitions = (pairs, says) =>
    html("dl", { class: "pairs" }, pairs.map(([term, text]) => [
      html("dt", {}, term),
      html("dd", {}, Search.highlighted(text, says)),
    ]));

  function appendix(contents, flight) {
    const { prompt, example } = flight;
    const measures = contents.columns
      .filter(({ group, key }) => group === "Behaviour" && flight[key] !== null)
      .map(({ key, label, digits }) => [label, flight[key].toFixed?.(digits) ?? flight[key]]);
    const folded = (kind, title, ...content) =>
      html("details", { class: kind }, html("summary", {}, title), content);
    const picture = example && { src: Data.url(example), alt: "The example of the target" };
    return html(
      "footer",
      {},
      measures.length > 0 && folded("measures", "Behaviour", definitions(measures)),
      (prompt || example) &&
        folded(
          "briefing",
          example ? "Prompt and example picture" : "Prompt",
          picture && html("img", { ...picture, loading: "lazy" }),
          prompt && html("p", {}, prompt),
        ),
    );
  }

  /** The element, and `show(glimpse)`. `letter` tells a flight from the one beside it. */
  function panel(contents, flight, flights, { letter, says, goTo, zoom }) {
    const stage = html("div", { class: "pictures" });
    const talk = html(
      "div",
      { class: "dialogue" },
      flight.passages?.map(([title, text]) =>
        html("div", { class: "message" }, html("h3", {}, title), html("p", {}, Search.highlighted(text, says))),
      ),
      flight.facts && definitions(flight.facts, says),
    );
    const element = html(
      "article",
      { class: `flight card${flight.steps.length ? " with-steps" : ""}`, "data-frames": flight.frames },
      heading(contents, flight, letter),
      verdict(contents, flight),
      stage,
      talk,
      appendix(contents, flight),
    );

    function show(glimpse) {
      if (!flight.steps.length) return;
      const step = flight.steps.findLast((each) => each.glimpse <= glimpse) ?? flight.steps[0];
      const [x, y, z] = step.position?.map(number) ?? [];
      const place = x ? `x ${x}, y ${y}, z ${z} m from the target` : "No position was logged";
      const hasEnded = glimpse > flight.steps.at(-1).glimpse;
      const title = `${hasEnded ? "Ended at glimpse" : "Glimpse"} ${step.glimpse}`;
      Dom.replace(stage, pictures(flight, flights, step, { goTo, zoom }));
      Dom.replace(
        talk,
        html("p", { class: "position" }, html("b", {}, title), html("span", {}, place)),
        dialogue(step, says),
      );
    }

    return { element, show };
  }

  return { panel };
})();
