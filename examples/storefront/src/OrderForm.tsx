import { useMutation } from "@apollo/client/react";
import { type SubmitEvent, useRef } from "react";
import { failuresIn } from "./failures";
import { Field } from "./Field";
import { OrdersDocument, PlaceOrderDocument } from "./generated";

const paths = {
  customer: "input.customerId",
  city: "input.address.city",
  sku: "input.lines[0].sku",
  quantity: "input.lines[0].quantity",
};

export function OrderForm() {
  const [placeOrder, { client, data, error, loading }] = useMutation(PlaceOrderDocument, { errorPolicy: "all" });
  // The key lasts until the order is placed or changed, so sending it again cannot place it twice.
  const idempotencyKey = useRef<string>(undefined);
  const forgetKey = () => (idempotencyKey.current = undefined);

  async function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const text = (path: string) => form.get(path) as string;
    const input = {
      customerId: text(paths.customer),
      address: { city: text(paths.city) },
      lines: [{ sku: text(paths.sku), quantity: Number(text(paths.quantity)) }],
    };
    idempotencyKey.current ??= crypto.randomUUID();
    const result = await placeOrder({ variables: { input, idempotencyKey: idempotencyKey.current } });
    if (result.data?.placeOrder) {
      forgetKey();
      await client.refetchQueries({ include: [OrdersDocument] });
    }
  }

  const violations = failuresIn(error)[0]?.extensions.violations;
  return (
    <section aria-labelledby="new-order">
      <h2 id="new-order">New order</h2>
      <form className="card" onSubmit={(event) => void submit(event)} onChange={forgetKey}>
        <Field label="Customer" name={paths.customer} violations={violations} defaultValue="c-1" />
        <Field label="City" name={paths.city} violations={violations} defaultValue="Bergen" />
        <Field label="Product" name={paths.sku} violations={violations} defaultValue="rope" list="products" />
        <datalist id="products">
          {["rope", "lantern", "compass", "fender", "anchor"].map((sku) => (
            <option key={sku} value={sku} />
          ))}
        </datalist>
        <Field label="Quantity" name={paths.quantity} violations={violations} defaultValue={1} type="number" />
        <button disabled={loading}>{loading ? "Placing…" : "Place order"}</button>
        {error && <Refusal error={error} />}
        {data?.placeOrder && (
          <p className="notice good" role="status">
            Order {data.placeOrder.id} is placed.
          </p>
        )}
      </form>
    </section>
  );
}

function Refusal({ error }: { error: unknown }) {
  const [failure] = failuresIn(error);
  // With no answer from the gateway, the outcome is just as unknown.
  if (failure === undefined || failure.extensions.outcomeUnknown) {
    return (
      <div className="notice warn" role="alert">
        <p>
          <strong>This order may have been placed.</strong> Send it again unchanged to be sure: it will not be placed twice.
        </p>
      </div>
    );
  }
  return (
    <div className="notice bad" role="alert">
      <p>
        <strong>The order was not accepted.</strong> {failure.message}
      </p>
    </div>
  );
}
