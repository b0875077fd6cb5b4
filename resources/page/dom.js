// Making elements. A string that is given as a child is always text, never markup.
/* exported byId, html, svg, keepInView */

function byId(id) {
  return document.getElementById(id);
}

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes))
    element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS(byId("figure").namespaceURI, tag), attributes, children);
}

/** Scrolls `box` until it shows `element`. Unlike scrollIntoView, it leaves the page as it is. */
function keepInView(element, box) {
  const top = element.offsetTop - box.scrollTop;
  if (top < 0 || top + element.offsetHeight > box.clientHeight)
    box.scrollTop = element.offsetTop - Math.max(0, box.clientHeight - element.offsetHeight) / 2;
}
