// Draws each plot from the JSON beside it, and lets linked plots zoom together along x.
"use strict";

(async () => {
  const config = { responsive: true, displaylogo: false, showSendToCloud: false };
  const plots = [...document.querySelectorAll(".plot")];

  function share(source, change) {
    const keys = Object.keys(change);
    if (!keys.some((key) => /^xaxis\.(auto)?range/.test(key))) return;
    const range = source.layout.xaxis.range;
    for (const plot of plots) {
      if (plot.dataset.linked !== source.dataset.linked) continue;
      if (String(plot.layout.xaxis.range) === String(range)) continue;
      Plotly.update(plot, {}, { "xaxis.range": [...range] }); // Unlike relayout, this does not echo.
    }
  }

  for (const plot of plots) {
    const { data, layout } = JSON.parse(plot.nextElementSibling.textContent);
    try {
      await Plotly.newPlot(plot, data, layout, config);
    } catch (error) {
      plot.textContent = "This browser cannot draw this plot.";
      console.error(error);
    }
  }
  for (const plot of plots.filter((plot) => plot.dataset.linked && plot.on)) {
    plot.on("plotly_relayout", (change) => share(plot, change));
  }
  document.body.dataset.drawn = "all";
})();
