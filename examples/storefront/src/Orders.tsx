import { useQuery } from "@apollo/client/react";
import { failuresIn } from "./failures";
import { OrdersDocument } from "./generated";
import { OrderCard } from "./OrderCard";
import { StockNotice } from "./StockNotice";

export function Orders() {
  // "all" keeps the data that came with the errors.
  const { data, error, loading, refetch } = useQuery(OrdersDocument, { errorPolicy: "all" });
  const orders = data?.orders;
  const products = orders?.flatMap(({ lines }) => lines.map(({ product }) => product)) ?? [];
  const uncounted = new Set(products.filter(({ stock }) => stock === null).map(({ sku }) => sku));

  return (
    <section aria-labelledby="orders">
      <h2 id="orders">Orders</h2>
      {uncounted.size > 0 && (
        <StockNotice skus={[...uncounted]} failures={failuresIn(error).filter(({ path }) => path?.at(-1) === "stock")} />
      )}
      {orders ? (
        orders.toReversed().map((order) => <OrderCard key={order.id} order={order} />)
      ) : loading ? (
        <p className="quiet">Loading…</p>
      ) : (
        <div className="notice bad" role="alert">
          <p>
            <strong>The orders could not be loaded.</strong> {error?.message}
          </p>
          <button onClick={() => void refetch()}>Try again</button>
        </div>
      )}
    </section>
  );
}
