// The shop's own functions, on fictitious orders.
import { readFileSync } from "node:fs";

/** @type {{id: string, customer: string, state: string}[]} */
const orders = JSON.parse(readFileSync(new URL("../bookshop/orders.json", import.meta.url), "utf8"));

export function ordersOf(/** @type {string} */ customer) {
  return orders.filter((order) => order.customer === customer);
}

export function cancelOrder(/** @type {string} */ customer, /** @type {string} */ id) {
  for (const order of ordersOf(customer)) if (order.id === id) order.state = "cancelled";
}
