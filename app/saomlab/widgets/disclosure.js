export function render({model}) {
  const button = Object.assign(document.createElement("button"), {className: "link-button", textContent: model.label})
  function show() {
    button.ariaExpanded = model.open
    button.dataset.sign = model.open ? "▾" : "▸"
  }
  button.onclick = () => model.open = !model.open
  model.on("open", show)
  show()
  return button
}
