const MOST_LANES = 18;
const MOST_QUIET_ROWS = 6;
const MOST_GRAVE_ROWS = 15;

const root = document.documentElement;
const filters = document.getElementById('filters');
const grid = document.getElementById('grid');
const wholeMap = document.getElementById('whole-map');
const theme = document.getElementById('theme');
const all = (selector, parent = document) => [...parent.querySelectorAll(selector)];
const rows = all('.row');
const searchable = new Map(rows.map((row) => [row, row.textContent.toLowerCase()]));
const isExpanded = (button) => button.ariaExpanded === 'true';

function matchingRows() {
  const { layer, column, text } = filters.elements;
  const verdicts = new FormData(filters).getAll('verdict');
  const words = text.value.toLowerCase().split(/\s+/);
  return new Set(rows.filter((row) =>
    verdicts.includes(row.dataset.verdict)
    && (!layer.value || row.parentElement.id === layer.value)
    && (!column.value || row.dataset.columns.split(' ').includes(column.value))
    && words.every((word) => searchable.get(row).includes(word))));
}

function offerRest(button, count, noun) {
  button.hidden = count === 0;
  button.textContent = isExpanded(button) ? 'Show fewer' : `Show ${count} more ${noun}${count === 1 ? '' : 's'}`;
}

function drawLayer(section, matching) {
  const { value } = filters.elements.layer;
  const button = section.querySelector('.whole-layer');
  const seen = {};
  let held = 0;
  for (const row of all('.row', section)) {
    const { verdict } = row.dataset;
    const most = verdict === 'hot' || verdict === 'warm' ? MOST_GRAVE_ROWS : MOST_QUIET_ROWS;
    const isSurplus = matching.has(row) && (seen[verdict] = (seen[verdict] ?? 0) + 1) > most;
    held += isSurplus;
    row.hidden = !matching.has(row) || (isSurplus && !isExpanded(button));
  }
  section.hidden = Boolean(value) && value !== section.id;
  offerRest(button, held, 'surface');
}

function drawMap(matching) {
  const head = Number(grid.dataset.head);
  const step = Number(grid.dataset.step);
  const lanes = all('.lane');
  const wanted = lanes.filter((lane) => matching.has(document.querySelector(lane.getAttribute('href'))));
  const shown = isExpanded(wholeMap) ? wanted : wanted.slice(0, MOST_LANES);
  lanes.forEach((lane) => lane.classList.add('gone'));
  shown.forEach((lane, index) => {
    lane.classList.remove('gone');
    lane.classList.toggle('odd', index % 2 === 0);
    lane.setAttribute('transform', `translate(0 ${head + index * step})`);
  });
  grid.viewBox.baseVal.height = head + shown.length * step;
  for (const column of all('.column')) {
    column.classList.toggle('chosen', column.dataset.column === filters.elements.column.value);
  }
  offerRest(wholeMap, Math.max(0, wanted.length - MOST_LANES), 'resource');
}

function draw() {
  const matching = matchingRows();
  all('.layer').forEach((section) => drawLayer(section, matching));
  if (grid) drawMap(matching);
  document.getElementById('shown').value = `${matching.size} of ${rows.length}`;
}

// A link's target may be filtered out or folded away, and must then be brought back.
function reveal(id) {
  const target = document.getElementById(id);
  if (!target?.matches('.row, .layer')) return;
  const isRow = target.matches('.row');
  if (isRow ? !matchingRows().has(target) : target.hidden) filters.reset();
  draw();
  if (isRow) {
    if (target.hidden) target.parentElement.querySelector('.whole-layer').ariaExpanded = 'true';
    target.open = true;
    draw();
    target.querySelector('summary').focus();
  }
  target.scrollIntoView();
}

function setTheme(isDark) {
  root.dataset.theme = isDark ? 'dark' : 'light';
  theme.ariaPressed = String(isDark);
}

filters.addEventListener('input', draw);
filters.addEventListener('submit', (event) => event.preventDefault());
// The fields still hold their old values while the event is handled.
filters.addEventListener('reset', () => setTimeout(draw));
theme.addEventListener('click', () => setTheme(theme.ariaPressed !== 'true'));
document.addEventListener('click', (event) => {
  const link = event.target.closest('a[href^="#surface-"], .summary a');
  const column = event.target.closest('.column');
  const expander = event.target.closest('button[aria-expanded]');
  if (link) {
    event.preventDefault();
    history.pushState(null, '', link.getAttribute('href'));
    reveal(link.getAttribute('href').slice(1));
  } else if (column) {
    filters.elements.column.value = column.matches('.chosen') ? '' : column.dataset.column;
    draw();
  } else if (expander) {
    expander.ariaExpanded = String(!isExpanded(expander));
    draw();
  }
});
document.addEventListener('keydown', (event) => {
  if (event.key === '/' && event.target !== filters.elements.text) {
    event.preventDefault();
    filters.elements.text.focus();
  }
});

root.classList.add('live');
theme.ariaPressed = String(matchMedia('(prefers-color-scheme: dark)').matches);
draw();
reveal(location.hash.slice(1));
