export function render({model, el}) {
  el.innerHTML = `
    <div class="slider ${model.inline ? "inline" : ""}">
      <label for="range"><span></span> <span class="symbol"></span></label>
      <input type="number"><input id="range" type="range"><small></small>
    </div>`
  const [words, symbol] = el.querySelectorAll("span")
  const [box, range] = el.querySelectorAll("input")
  const remark = el.querySelector("small")
  let awaitingAnswer = false
  let latest = null

  function show() {
    words.textContent = model.label
    symbol.textContent = model.symbol
    el.title = model.description
    for (const input of [range, box]) {
      const ends = input === box && model.open_ended ? {} : {min: model.start, max: model.end}
      Object.assign(input, {...ends, step: model.step, disabled: model.disabled})
      Object.assign(input, {ariaLabel: model.label, ariaDescription: model.description})
      // An answer to an older value must not pull the handle back.
      if (!awaitingAnswer) input.value = Number(model.value.toPrecision(input === box && !Number.isInteger(model.value) ? 4 : 6))
    }
  }

  function send(value) {
    latest = awaitingAnswer ? value : null
    if (awaitingAnswer) return
    range.ariaBusy = awaitingAnswer = true
    model.send_msg(value)
  }

  model.on("msg:custom", () => requestAnimationFrame(() => {
    range.ariaBusy = awaitingAnswer = false
    if (latest === null) show()
    else send(latest)
  }))
  range.oninput = () => {
    box.value = range.value
    remark.textContent = ""
    send(range.valueAsNumber)
  }
  box.onchange = () => {
    const typed = box.valueAsNumber
    if (!Number.isFinite(typed)) return show()
    const taken = model.open_ended ? typed : Math.min(model.end, Math.max(model.start, typed))
    remark.textContent = taken === typed ? "" : `This goes from ${model.start} to ${model.end}.`
    if (taken !== typed) dispatchEvent(new CustomEvent("lab-say", {detail: remark.textContent}))
    send(taken)
  }
  model.on(["value", "start", "end", "step", "label", "symbol", "description", "disabled"], show)
  show()
}
