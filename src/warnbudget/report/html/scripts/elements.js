// Makes the page's elements. Text from a log only ever becomes a text node.

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");

// A child may be a node, a text or a list of them. One that is false, 0 or empty is left out.
function element(name, { data = {}, ...properties } = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  Object.assign(made.dataset, data);
  made.append(...children.flat().filter(Boolean));
  return made;
}

// Lets a long path wrap after a slash.
function breakable(path) {
  return path.split(/(?<=\/)/).flatMap((piece) => [piece, element("wbr")]);
}
