// Make a part of the page match a newer version, and touch only what differs.
// A node that stays is never moved, because that would lose the selection and the focus in it.

// The reader and the script set these. A newer version does not take them back.
const READERS_ATTRIBUTES = new Set(["open", "data-whole", "data-chosen"]);

export function patch(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (isText(node)) return patchText(node, fresh.data);
  patchAttributes(node, fresh);
  if (node.hasAttribute("data-steady")) patchSteadyList(node, fresh);
  else patchChildren(node, fresh);
}

export function patchChildren(parent, fresh) {
  const partners = pairElements(parent, fresh);
  const kept = new Set(partners.values());
  for (const old of [...parent.children]) if (!kept.has(old)) old.remove();
  let next = parent.firstChild;
  for (const each of [...fresh.childNodes]) {
    const partner = isText(each) && isText(next) ? next : partners.get(each);
    if (partner) {
      removeUpTo(next, partner);
      next = partner.nextSibling;
      patch(partner, each);
    } else parent.insertBefore(each, next);
  }
  removeUpTo(next, null);
}

// Items keep the order in which the reader first saw them. A new one does not push an open card down.
function patchSteadyList(list, fresh) {
  const items = new Map([...fresh.children].map((each) => [keyOf(each), each]));
  for (const old of [...list.children]) {
    const item = items.get(keyOf(old));
    if (!item || (!old.checkVisibility() && old.dataset.fold !== item.dataset.fold)) old.remove();
  }
  const kept = new Map([...list.children].map((each) => [keyOf(each), each]));
  const read = new Set([...kept.values()].filter((each) => each.matches(".card[open]")));
  let next = list.firstElementChild;
  for (const [key, item] of items) {
    if (kept.has(key)) {
      patch(kept.get(key), item);
      next = kept.get(key).nextElementSibling;
    } else {
      while (read.has(next)) next = next.nextElementSibling;
      list.insertBefore(item, next);
    }
  }
}

function pairElements(parent, fresh) {
  const waiting = Map.groupBy([...parent.children].entries(), ([, old]) => keyOf(old));
  const partners = new Map();
  let reached = -1;
  for (const each of fresh.children) {
    const queue = waiting.get(keyOf(each)) ?? [];
    while (queue[0]?.[0] <= reached) queue.shift();
    if (!queue.length) continue;
    partners.set(each, queue[0][1]);
    reached = queue[0][0];
  }
  return partners;
}

function patchAttributes(node, fresh) {
  if (fresh.hasAttribute("data-open") && !node.hasAttribute("data-open")) node.open = true;
  // What has been in sight is not folded away.
  if (fresh.dataset.fold && node.dataset.fold !== fresh.dataset.fold) delete fresh.dataset.fold;
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (READERS_ATTRIBUTES.has(name) || node.getAttribute(name) === value) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
}

// Only the part that differs is replaced, so that a selection in the rest of the sentence stays.
function patchText(node, text) {
  const [start, end] = commonEnds(node.data, text);
  node.replaceData(start, node.length - start - end, text.slice(start, text.length - end));
}

// How many items two sequences share at their start, and how many more at their end.
export function commonEnds(one, other) {
  const most = Math.min(one.length, other.length);
  let [start, end] = [0, 0];
  while (start < most && one[start] === other[start]) start++;
  while (start + end < most && one.at(-1 - end) === other.at(-1 - end)) end++;
  return [start, end];
}

function removeUpTo(first, stop) {
  for (let node = first; node !== stop; ) {
    const stale = node;
    node = node.nextSibling;
    stale.remove();
  }
}

function keyOf(node) {
  return `${node.nodeName} ${node.id || (node.dataset.key ?? node.classList[0] ?? "")}`;
}

function isText(node) {
  return node?.nodeType === Node.TEXT_NODE;
}
