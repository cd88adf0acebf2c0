const made = (tag, fields, ...children) => {
  const element = Object.assign(document.createElement(tag), fields)
  element.append(...children)
  return element
}

export function render({model, el}) {
  el.innerHTML = `<button class="open link-button" data-sign="+" aria-haspopup="dialog">Add or remove effects</button>
    <dialog aria-label="Effects"><header><input type="text" aria-label="Search"
      placeholder="Search, or type a term such as recip:transTrip and press Enter">
      <button class="done">Done</button></header><div class="variables"></div>
      <div class="notice error" hidden></div>
      <div class="cards"></div></dialog>`
  const [dialog, search, tabs, fault, cards] =
    ["dialog", "input", ".variables", ".notice", ".cards"].map((selector) => el.querySelector(selector))
  let offer = {cards: []}
  const ask = (more) => model.send_msg({variable: offer.variable ?? "", ...more})

  function list() {
    const words = search.value.toLowerCase().split(/\s+/)
    const found = (card) => words.every((word) => `${card.text} ${card.label} ${card.meaning}`.toLowerCase().includes(word))
    cards.replaceChildren(...offer.cards.filter(found).map((card) => made(
      "button", {ariaPressed: card.used, value: card.text, onclick: () => ask({term: card.text})},
      made("span", {innerHTML: card.diagram, ariaHidden: true}),
      made("span", {}, made("b", {}, card.label), " ", made("code", {}, card.text), made("small", {}, card.meaning)),
    )))
    if (!cards.children.length) cards.append("No effect has these words. Press Enter to add them as a term.")
  }

  model.on("msg:custom", (answer) => {
    const focused = dialog.querySelector("button:focus")?.value
    offer = answer
    tabs.replaceChildren("Effects that change", ...offer.variables.map((variable) =>
      made("button", {value: variable, ariaPressed: variable === offer.variable, onclick: () => ask({variable})}, variable)))
    Object.assign(fault, {textContent: offer.fault, hidden: !offer.fault, role: "alert"})
    list()
    if (focused) dialog.querySelector(`button[value="${CSS.escape(focused)}"]`)?.focus()
  })
  el.querySelector(".open").onclick = () => {
    dialog.showModal()
    ask()
  }
  el.querySelector(".done").onclick = () => dialog.close()
  dialog.onkeydown = (event) => event.stopPropagation()
  search.oninput = list
  search.onkeydown = ({key}) => key === "Enter" && ask({term: search.value.trim()})
}
