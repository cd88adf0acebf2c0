// Replays a run's log.
const [TIE, VALUE, PRESENCE] = [0, 1, 2]
let [replayed, replays] = [null, 0]

const keysOf = (pairs, count) => Array.from({length: pairs.length / 2}, (_, k) => pairs[2 * k] * count + pairs[2 * k + 1])

// The state at the playback's position, carried on from the last frame unless that was later.
function stateAt(position, data, count) {
  const cell = (name) => data[name]?.[0] ?? []
  const at = Math.min(position, cell("times").length - 1)
  const [time, lines] = [cell("times")[at], cell("events")[at] ?? 0]
  const [kind, actor, alter, change, when] = ["kind", "actor", "alter", "change", "when"].map(cell)
  if (replayed?.data !== data || replayed.line > lines) {
    const ties = new Set(keysOf(cell("pairs"), count))
    replayed = {data, line: 0, ties, serial: ++replays, present: [...cell("present")], values: [...cell("values")]}
  }
  const {ties, present, values} = replayed
  for (; replayed.line < lines; replayed.line++) {
    const [line, i] = [replayed.line, actor[replayed.line]]
    if (kind[line] === TIE) ties[change[line] > 0 ? "add" : "delete"](i * count + alter[line])
    if (kind[line] === VALUE) values[i] += change[line]
    if (kind[line] === PRESENCE) present[i] = change[line] > 0
  }
  const update = [...cell("drift_times")].findLastIndex((t, k) => t <= time && cell("drift_events")[k] <= lines)
  const changed = new Set([...keysOf(cell("added"), count), ...keysOf(cell("dropped"), count)])
  const fresh = (line) => at < cell("times").length - 1 && when[line] > time - cell("afterglow") + 1e-6
  for (let line = lines - 1; line >= 0 && fresh(line); line--) {
    if (kind[line] === TIE) changed.add(actor[line] * count + alter[line])
  }
  const drifted = update < 0 ? values : [...cell("drift").slice(update * count, (update + 1) * count)]
  return {ties, present, values: drifted, changed, stamp: `${replayed.serial} ${lines}`}
}
