import type { OrderFragment } from "./generated";

const euros = new Intl.NumberFormat("en", { style: "currency", currency: "EUR" });

export function OrderCard({ order }: { order: OrderFragment }) {
  return (
    <article className="card" aria-label={`Order ${order.id}`}>
      <header>
        <h3>{order.customer?.name ?? <span className="quiet">Customer unavailable</span>}</h3>
        <span className="quiet">
          {order.id} · {order.city} · {order.status.toLowerCase()}
        </span>
        <strong>{euros.format(order.total)}</strong>
      </header>
      <ul>
        {order.lines.map(({ quantity, product }, index) => (
          <li key={index}>
            {quantity} × {product.name}
            <StockBadge stock={product.stock} />
          </li>
        ))}
      </ul>
    </article>
  );
}

function StockBadge({ stock }: { stock: number | null }) {
  if (stock === null) {
    return <span className="badge warn">Stock unknown</span>;
  }
  return stock > 0 ? <span className="badge good">{stock} in stock</span> : <span className="badge">Sold out</span>;
}
