// Mermaid keeps its default limits. The body gets the class `drawn` when there is no more to wait for.
async function drawDiagrams() {
  mermaid.initialize({ startOnLoad: false, suppressErrorRendering: true });
  for (const [index, code] of document.querySelectorAll("pre > code.language-mermaid").entries()) {
    const diagram = document.createElement("div");
    try {
      diagram.innerHTML = (await mermaid.render(`diagram-${index}`, code.textContent)).svg;
      diagram.className = "diagram";
    } catch (error) {
      diagram.textContent = `Unable to render rich display\n\n${error.message}`;
      diagram.className = "diagram-error";
    }
    code.parentElement.replaceWith(diagram);
  }
  document.body.classList.add("drawn");
}

drawDiagrams();
