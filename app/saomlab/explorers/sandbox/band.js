// One frame of a band chart: each world's line so far, with its value now.
const moment = Math.round(position * per_frame)
const dark = document.documentElement.style.colorScheme === "dark"
const madeFrom = [moment, dark, ...wholes.map((whole) => whole.data)]
if (heads.madeFrom?.every((part, k) => part === madeFrom[k])) return
heads.madeFrom = madeFrom
const ends = wholes.flatMap((whole, world) => {
  const [t, y] = [whole.data.t, whole.data.first].map((column) => [...column].slice(0, moment + 1))
  lines[world].data = {t, y}
  const all = [...whole.data.first]
  const digits = !all.some((value) => value % 1) ? 0 : all.every((value) => value >= 0 && value < 0.1) ? 3 : y.at(-1) < 10 ? 2 : 0
  return Number.isFinite(y.at(-1)) ? [{t: t.at(-1), y: y.at(-1), digits, colour: inks[world][+dark]}] : []
}).sort((a, b) => b.y - a.y)
heads.data = {
  t: ends.map(({t}) => t),
  y: ends.map(({y}) => y),
  colour: ends.map(({colour}) => colour),
  text: ends.map(({y, digits}) => (Math.abs(y) < 1e3 ? y.toFixed(digits) : y.toExponential(0)).replace("-", "−")),
  baseline: ends.length === 2 ? ["bottom", "top"] : ends.map(() => "middle"),
}
