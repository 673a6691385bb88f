// How numbers, times and resources are written.

export const MEMORY = "memory-mb";

/** @type {Record<string, [string, string]>} Each type's name, and what one of it is called. */
const TYPES = {
  [MEMORY]: ["Memory", "MB"],
  vcores: ["Vcores", "vcore"],
  "yarn.io/gpu": ["GPUs", "GPU"],
};

const THREE_DIGITS = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const ONE_DECIMAL = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });

/** @param {number} value */
export function number(value) {
  return ONE_DECIMAL.format(value);
}

/**
 * @param {number} value
 * @param {string} noun
 */
export function count(value, noun) {
  return `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** @param {number} share */
export function percent(share) {
  return share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`;
}

/** @param {number} millis */
export function duration(millis) {
  const seconds = Math.floor(millis / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) {
    return `${Math.floor(hours / 24)} d ${hours % 24} h`;
  }
  if (hours > 0) {
    return `${hours} h ${minutes % 60} min`;
  }
  return minutes > 0 ? `${minutes} min` : `${seconds} s`;
}

/**
 * Memory that was held or used over time.
 *
 * @param {?number} mbSeconds null if it is unknown
 */
export function memoryTime(mbSeconds) {
  if (mbSeconds === null) {
    return "unknown";
  }
  const gbHours = mbSeconds / 1024 / 3600;
  return `${gbHours < 100 ? THREE_DIGITS.format(gbHours) : number(Math.round(gbHours))} GB·h`;
}

/** @param {string} type */
export function typeName(type) {
  return TYPES[type]?.[0] ?? type;
}

/**
 * @param {string} type
 * @param {number} value
 */
export function amount(type, value) {
  if (type !== MEMORY) {
    return TYPES[type] ? count(value, TYPES[type][1]) : `${number(value)} ${type}`;
  }
  const unit = Math.min(3, Math.floor(Math.log2(Math.max(1, value)) / 10));
  // Never up: a node of 8150 MB does not hold 8 GB.
  return `${number(Math.floor((10 * value) / 1024 ** unit) / 10)} ${["MB", "GB", "TB", "PB"][unit]}`;
}

/**
 * An amount whose type has been named already.
 *
 * @param {string} type
 * @param {number} value
 */
export function quantity(type, value) {
  return type === MEMORY && value > 0 ? amount(type, value) : number(value);
}

/** @param {[string, number][]} amounts by type; those of zero are left out */
export function size(amounts) {
  return amounts
    .filter(([, value]) => value > 0)
    .map(([type, value]) => amount(type, value))
    .join(", ");
}

/** @param {string} clause it keeps a small first letter if it starts with a name, as root.etl */
export function sentence(clause) {
  return (
    clause.replace(/^(?!root\b)[a-z](?=[a-z]*(?:[ ,']|$))/, (letter) => letter.toUpperCase()) +
    (/[.?]$/.test(clause) ? "" : ".")
  );
}
