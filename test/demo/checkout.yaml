name: Checkout for the shop
created: 2027-01-02
context: |
  Let customers pay by card without leaving the shop.

  - Card numbers **never** reach our servers: see [the design](docs/checkout.md).
  - The old basket keeps working until launch.

steps:
  - id: design
    name: Design the checkout
    status: done
    outputs: [docs/checkout.md]
    summary: One page, with guest checkout. Prices are whole cents.

  - id: cart
    name: Cart totals
    status: in_progress
    owner: ben
    deps: [design]
    outputs: [src/cart/totals.ts]
    checkpoint:
      done: |
        - Line items and quantities
      remaining: |
        - Tax by country
        - Rounding
      notes: Round each line, not the total.

  - id: address
    name: Address form
    owner: ben
    deps: [design]
    outputs: [src/address/]

  - id: pay
    name: Card payments
    status: blocked
    owner: ana
    priority: high
    deps: [cart]
    outputs: [src/pay/]
    notes: Use the provider's hosted fields. A retry must never charge twice.

  - id: receipt
    name: Receipts by e-mail
    owner: ana
    deps: [pay]
    outputs: ["src/mail/receipt.*"]
    notes: |
      Send one on `payment.succeeded`, and **only once** for each order.

      - [x] Wording agreed with support
      - [ ] Tax is shown for each line

  - id: launch
    name: Switch the shop over
    deps: [address, receipt]

sessions:
  - date: 2027-01-02
    summary: Agreed the design, and began on the totals.
