/** @file Dates and numbers as words. The server's times are in the user's zone already, and stay in it. */

/** @param {Intl.DateTimeFormatOptions} options */
const dates = (options) => new Intl.DateTimeFormat("en-GB", { ...options, timeZone: "UTC" });
const LONG = dates({ weekday: "long", day: "numeric", month: "long", year: "numeric" });
const SHORT = dates({ day: "numeric", month: "short" });
const WITH_YEAR = dates({ day: "numeric", month: "short", year: "numeric" });

/** @param {string} iso */
const dayOf = (iso) => new Date(iso.slice(0, 10));

/** @param {string} iso */
export const longDay = (iso) => LONG.format(dayOf(iso));

/** @param {string} iso */
export const shortDay = (iso) => SHORT.format(dayOf(iso));

/** @param {string} iso */
export const clock = (iso) => iso.slice(11, 16);

/** @param {string} iso */
export const moment = (iso) => `${shortDay(iso)}, ${clock(iso)}`;

/** @param {{since: string, until: string}} week */
export const span = ({ since, until }) => WITH_YEAR.formatRange(dayOf(since), dayOf(until));

/** @param {number} value */
export const number = (value) => value.toLocaleString("en");

/**
 * @param {number} value
 * @param {string} noun
 */
export const count = (value, noun, plural = `${noun}s`) => `${number(value)} ${value === 1 ? noun : plural}`;

/** @param {string} name Such as "open_question". */
export const label = (name) => name[0].toUpperCase() + name.slice(1).replace("_", " ");
