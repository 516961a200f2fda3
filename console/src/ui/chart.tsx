import { useEffect, useRef } from 'react';
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import { formatRate } from '../lib/format';
import { useStore } from '../lib/store';
import { theme } from '../shell/theme';

const HEIGHT = 170;
const LEAST_SPAN_SECONDS = 30;

export interface Line {
  label: string;
  /** A custom property of the theme, such as `--accent`. */
  color: string;
}

interface ChartProps {
  label: string;
  /** Must keep its identity between renders. */
  lines: readonly Line[];
  /** Times in seconds, then each line's values. */
  data: number[][];
}

function spanOf(times: ArrayLike<number>): [number, number] {
  const start = times[0] ?? Date.now() / 1000;
  return [start, Math.max(times[times.length - 1] ?? 0, start + LEAST_SPAN_SECONDS)];
}

/** Only the first line is drawn while it is all zero: a red line along the axis would look like trouble. */
function withoutIdleLines([times, first, ...others]: number[][]): uPlot.AlignedData {
  return [times, first, ...others.map((values) => (values.some(Boolean) ? values : values.map(() => null)))];
}

function optionsFor(lines: readonly Line[], width: number): uPlot.Options {
  const style = getComputedStyle(document.documentElement);
  const color = (name: string): string => style.getPropertyValue(name).trim();
  const axis = { stroke: color('--muted'), font: `11px ${style.fontFamily}`, ticks: { show: false } };
  const clock = (seconds: number): string => new Date(seconds * 1000).toLocaleTimeString();
  return {
    width,
    height: HEIGHT,
    padding: [8, 32, 6, 0],
    cursor: { y: false, drag: { x: false, y: false } },
    scales: {
      x: { range: ({ data: [times] }) => spanOf(times) },
      y: { range: (_plot, _min, max) => [0, Math.max(4, max * 1.1)] },
    },
    axes: [
      { ...axis, size: 28, space: 110, grid: { show: false }, values: (_plot, ticks) => ticks.map(clock) },
      { ...axis, size: 60, grid: { stroke: color('--line'), width: 1 } },
    ],
    series: [
      { label: 'Time', value: (_plot, seconds) => (seconds == null ? '' : clock(seconds)) },
      ...lines.map(
        (line, index): uPlot.Series => ({
          label: line.label,
          stroke: color(line.color),
          fill: index === 0 ? `${color(line.color)}1f` : undefined,
          width: 2,
          points: { show: false },
          value: (_plot, value) => (value == null ? '' : formatRate(value)),
        }),
      ),
    ],
  };
}

export function Chart({ label, lines, data }: ChartProps): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>();
  const currentTheme = useStore(theme);

  useEffect(() => {
    const element = holder.current as HTMLDivElement;
    const made = new uPlot(optionsFor(lines, element.clientWidth), [[], ...lines.map(() => [])], element);
    const observer = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height: HEIGHT }));
    observer.observe(element);
    plot.current = made;
    return () => {
      observer.disconnect();
      made.destroy();
    };
  }, [lines, currentTheme]);
  useEffect(() => plot.current?.setData(withoutIdleLines(data)), [data, lines, currentTheme]);

  return <div ref={holder} className="chart" role="img" aria-label={label} />;
}
