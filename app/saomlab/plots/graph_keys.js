// The keyboard's way through a graph: arrows go from actor to actor, and Enter does what a tap does.
const STRIDES = {ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, PageDown: 10, PageUp: -10}

function tiesInWords(actor, labels, ties) {
  const others = (keyOf) => labels.filter((_, other) => ties.has(keyOf(other))).join(", ") || "nobody"
  const count = labels.length
  return `Names ${others((other) => actor * count + other)}. Named by ${others((other) => other * count + actor)}.`
}

// `moved` is called with the actor that the keys are on, or -1.
function listenToKeys({channel, nodes}, tiesNow, moved, signal) {
  const send = (name, detail) => dispatchEvent(new CustomEvent(name, {detail}))
  const ours = (event) => event.composedPath().some((node) => node.dataset?.graph === channel)
  let actor = -1
  function moveTo(next) {
    moved(actor = next)
    send(`${channel}-hover`, actor)
  }
  addEventListener("keydown", (event) => {
    const {label, about} = nodes.data
    if (!ours(event) || event.altKey || event.ctrlKey || event.metaKey) return
    if (event.key === "Enter" && actor >= 0) {
      nodes.selected.indices = [actor]
      send(`${channel}-tap`, actor)
    }
    // After a click on the graph, the arrows still belong to the playback.
    if (!(event.key in STRIDES) || window.labTabbing === false) return
    event.preventDefault()
    moveTo(actor < 0 ? 0 : (actor + STRIDES[event.key] + 10 * label.length) % label.length)
    send("lab-say", [label[actor], about[actor], tiesInWords(actor, label, tiesNow())].filter(Boolean).join(". "))
  }, {signal, capture: true})
  addEventListener("keyup", (event) => actor >= 0 && !ours(event) && moveTo(-1), {signal})
  addEventListener("pointerdown", () => actor >= 0 && moveTo(-1), {signal})
}
