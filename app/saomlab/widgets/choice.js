const make = (tag, fields, ...children) => {
  const element = Object.assign(document.createElement(tag), fields)
  element.append(...children)
  return element
}

export function render({model}) {
  const caption = make("span", {className: "muted"})
  const control = model.several ? make("div", {role: "group"}) : make("select")
  let values = []

  function fill() {
    const options = model.options instanceof Map ? [...model.options] : Object.entries(model.options)
    values = options.map(([, value]) => value)
    caption.textContent = control.ariaLabel = model.label
    control.replaceChildren(...options.map(([words]) =>
      model.several ? make("label", {}, make("input", {type: "checkbox"}), words) : make("option", {}, words)))
    mark()
  }

  function mark() {
    if (!model.several) control.selectedIndex = values.indexOf(model.value)
    control.querySelectorAll("input").forEach((box, at) => box.checked = model.value.includes(values[at]))
  }

  control.onchange = ({target}) => {
    const at = model.several ? [...control.querySelectorAll("input")].indexOf(target) : control.selectedIndex
    model.send_msg({chosen: values[at]})
  }
  model.on(["options", "label"], fill)
  model.on("value", mark)
  model.on("msg:custom", mark)
  fill()
  return make(model.several ? "div" : "label", {className: "choice"}, caption, control)
}
