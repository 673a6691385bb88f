// Builds elements, in which text is always text, and updates them in place.

/** @typedef {Node | string | false | null | undefined} Content */
/** @typedef {Content | Content[]} Child */

/**
 * @param {string} selector a tag and its classes, such as "td.number"
 * @param {Record<string, string | false | null | undefined>} attributes
 * @param {Child[]} children
 * @returns {HTMLElement}
 */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "string") {
      setAttribute(element, name, value);
    }
  }
  for (const child of children.flat()) {
    if (child) {
      element.append(child);
    }
  }
  return element;
}

/**
 * Makes an element's children like these. What stays keeps its focus and its selection; rows that
 * come and go are told apart by their data-key.
 *
 * @param {Element} parent
 * @param {Content[]} children
 */
export function update(parent, children) {
  updateChildren(parent, el("div", {}, children));
}

/**
 * @param {Element} parent
 * @param {Element} wanted
 */
function updateChildren(parent, wanted) {
  const old = [...parent.childNodes];
  let next = 0;
  for (const child of [...wanted.childNodes]) {
    const match = old.findIndex((one, at) => at >= next && kindOf(one) === kindOf(child));
    if (match < 0) {
      parent.insertBefore(child, old[next] ?? null);
    } else {
      old.slice(next, match).forEach((gone) => gone.remove());
      updateNode(old[match], child);
      next = match + 1;
    }
  }
  old.slice(next).forEach((gone) => gone.remove());
}

/**
 * @param {Node} node
 * @param {Node} wanted
 */
function updateNode(node, wanted) {
  if (!(node instanceof HTMLElement && wanted instanceof HTMLElement)) {
    if (node.nodeValue !== wanted.nodeValue) {
      node.nodeValue = wanted.nodeValue;
    }
  } else if ("model" in node && "model" in wanted) {
    // A custom element draws itself.
    node.model = wanted.model;
  } else {
    node
      .getAttributeNames()
      .filter((name) => !wanted.hasAttribute(name))
      .forEach((name) => node.removeAttribute(name));
    for (const { name, value } of wanted.attributes) {
      if (node.getAttribute(name) !== value) {
        setAttribute(node, name, value);
      }
    }
    if (node instanceof HTMLInputElement && node !== document.activeElement) {
      node.value = node.defaultValue;
    }
    updateChildren(node, wanted);
  }
}

/** @param {Node} node */
function kindOf(node) {
  return node instanceof HTMLElement
    ? `${node.tagName}.${node.classList[0]}#${node.dataset.key}`
    : node.nodeName;
}

/**
 * The content security policy allows a style only through the object model.
 *
 * @param {HTMLElement} element
 * @param {string} name
 * @param {string} value
 */
function setAttribute(element, name, value) {
  if (name === "style") {
    element.style.cssText = value;
  } else {
    element.setAttribute(name, value);
  }
}
