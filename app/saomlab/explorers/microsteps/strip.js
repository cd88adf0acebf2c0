export function render({model, el}) {
  const strip = Object.assign(document.createElement("div"), {className: "strip", role: "group", ariaLabel: "Stages", tabIndex: -1})
  const {shared} = join(model, ({run, step, stage, over, count}) => {
    const cells = over ? ["The period is over", "", "", ""] : [
      `${number(run.time[step] - (run.time[step - 1] ?? 0), count > 200 ? 5 : 3)} periods`,
      `${called(run.actors[run.actor[step]])}, on ${escape(run.variables[run.variable[step]].name)}`,
      "Probabilities",
      happened(run, step),
    ]
    const clock = over ? run.end : stage === WAIT ? run.time[step - 1] ?? 0 : run.time[step]
    write(strip, `<div class="clock"><small>Micro-step</small>${Math.min(step + 1, count)} of ${count}</div>
      <div class="clock"><small>Time</small>${number(clock, 3)}</div>` +
      ["Waiting time", "Opportunity", "Options", "Choice"].map((title, k) =>
        `<button value="${k}" ${over ? "disabled" : ""} ${k === stage && !over ? 'aria-current="step"' : ""}>
          <small>${k + 1} ${title}</small> <span>${k <= stage && cells[k] || "&nbsp;"}</span></button>`).join(""))
  })
  strip.onclick = ({target}) => {
    const stage = target.closest("button")?.value
    if (stage) model.send_msg([(shared.position & ~3) + Number(stage), "go"])
  }
  return strip
}
