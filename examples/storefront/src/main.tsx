import { ApolloProvider } from "@apollo/client/react";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { connect } from "./client";
import { OrderForm } from "./OrderForm";
import { Orders } from "./Orders";

const root = document.getElementById("root");
const gateway = root?.dataset.gateway;
if (!root || !gateway) {
  throw new Error("the page has no #root element with a data-gateway");
}

createRoot(root).render(
  <StrictMode>
    <ApolloProvider client={connect(`${gateway}/graphql`)}>
      <header className="masthead">
        <h1>Harbour Supplies</h1>
        <p>
          Break a service in <a href={gateway} target="_blank">the gateway’s panel</a>, then reload this page.
        </p>
      </header>
      <main>
        <Orders />
        <OrderForm />
      </main>
    </ApolloProvider>
  </StrictMode>,
);
