// One frame of the paths plot: the paths so far, and their distribution now.
if (!frames.data.paths.length) return
const times = exact.data.t
const [values, [low, high]] = [frames.data.paths[0], frames.data.window[0]]
const runs = values.length / times.length
const row = (table) => table.slice(position * table.length / times.length, (position + 1) * table.length / times.length)

// All paths are one line, broken by NaN.
const x = new Float32Array(runs * (position + 2)).fill(NaN)
const y = x.slice()
for (let run = 0; run < runs; run++) {
  for (let step = 0; step <= position; step++) {
    x[run * (position + 2) + step] = times[step]
    y[run * (position + 2) + step] = values[step * runs + run]
  }
}
paths.data = {x, y}
heads.data = {x: Array(runs).fill(times[position]), y: [...row(values)]}

const [bars, curve] = [[...row(frames.data.bars[0])], [...row(frames.data.curve[0])]]
const horizon = times[times.length - 1]
const peak = Math.max(...curve.filter(Number.isFinite), 0)
// The bar of a single path would flatten the curve, so bars are cut off at twice its height.
// What has left the picture is not blown up to fill it.
const tallest = Math.max(1 / (high - low), Math.min(Math.max(...bars, peak), 2 * peak || Infinity))
const across = (density) => horizon * (1.03 + 0.18 * Math.min(density / tallest, 1))
const level = (share) => low + (high - low) * share
outline.data = {
  x: [0, ...bars.flatMap((bar) => [bar, bar]), 0].map(across),
  y: [0, ...bars.flatMap((_, bin) => [bin, bin + 1]), bars.length].map((edge) => level(edge / bars.length)),
}
bell.data = {
  x: curve.map((density) => density > tallest / 500 ? across(density) : NaN),
  y: curve.map((_, point) => level(point / (curve.length - 1))),
}
