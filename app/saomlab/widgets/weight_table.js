function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties))
}

export function render({model}) {
  const root = document.createElement("div")
  let size = null
  let refreshers = []

  // The cells are built only when the number of states changes, so that typing keeps its place.
  function build() {
    const hadFocus = root.matches(":focus-within")
    root.replaceChildren()
    refreshers = []
    const live = (node, properties) => refreshers.push(() => Object.assign(node, properties(model.table)))
    const states = [...Array(size).keys()]
    add(root, "div", {innerHTML: 'Jump weights <span class="muted">and probabilities</span>'})
    const table = add(root, "table", {ariaLabel: "Jump weights"})
    const head = add(add(table, "thead"), "tr")
    add(head, "th", {textContent: "from"})
    for (const to of states) live(add(head, "th"), ({names}) => ({textContent: names[to]}))
    add(head, "td")
    const body = add(table, "tbody")
    for (const from of states) {
      const row = add(body, "tr")
      const name = add(add(row, "th"), "input", {type: "text", maxLength: 12, ariaLabel: `Name of state ${from + 1}`})
      name.style.setProperty("--colour", model.table.colours[from])
      name.onchange = () => model.send_msg(["rename", from, name.value])
      live(name, ({names}) => ({value: names[from]}))
      for (const to of states) {
        const cell = add(row, "td")
        if (to === from) continue
        const weight = add(cell, "input", {type: "number", min: 0, step: "any"})
        weight.onchange = () => model.send_msg(["weigh", from, to, Number(weight.value)])
        live(weight, ({names, weights}) => ({value: weights[from][to], ariaLabel: `${names[from]} to ${names[to]}`}))
        live(add(cell, "small"), ({jump}) => ({textContent: `${Math.round(100 * jump[from][to])}%`}))
      }
      const remove = add(add(row, "td"), "button", {textContent: "×", disabled: size <= 2})
      remove.onclick = () => model.send_msg(["remove", from])
      live(remove, ({names}) => ({ariaLabel: `Remove ${names[from]}`, title: `Remove ${names[from]}`}))
    }
    const adding = add(root, "button", {className: "link-button", textContent: "Add a state", disabled: size >= model.table.most})
    adding.dataset.sign = "+"
    adding.onclick = () => model.send_msg(["add"])
    if (hadFocus) root.querySelector("tbody tr:last-child input").focus()
  }

  function show() {
    if (!model.table.names) return
    if (size !== model.table.names.length) {
      size = model.table.names.length
      build()
    }
    for (const refresh of refreshers) refresh()
  }

  model.on(["table", "msg:custom"], show)
  show()
  return root
}
