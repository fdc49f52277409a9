// A help desk on Apollo Server. Its tickets and accounts name the shop's orders and customers.
import { buildSchema, GraphQLError } from "graphql";
import { serve } from "./apollo.js";

const schema = buildSchema(`
  type Query {
    ticket(id: ID!): Ticket
    tickets(filter: Filter): [Ticket]
    account(id: ID!): Account
    accounts(ids: [ID!]!): [Account]
    search: [Hit]
    node(id: ID!): Node
    "Fails with this code, and with this HTTP status for the whole reply."
    fail(code: String!, status: Int): String
    "The other documents that have arrived since this was last asked."
    received: [String!]!
  }
  type Mutation { open(input: TicketInput!): Ticket }

  interface Node { id: ID! }
  union Hit = Ticket | Account
  type Ticket implements Node {
    id: ID!
    state: State!
    subject(upTo: Int): String!
    orderId: ID
    customerId: ID
    "Fails for t-2."
    notes: String
    "Fails for t-2."
    queue: String!
  }
  type Account implements Node { id: ID!  plan: String  tickets: [Ticket!] }
  enum State { OPEN CLOSED }
  input Filter { state: State }
  input TicketInput { subject: String!  orderId: ID }
`);

function ticket(id: string, state: string, subject: string, orderId?: string, customerId?: string) {
  const stored = (value: string) => () => {
    if (id === "t-2") {
      throw new Error("SELECT body FROM notes: db-7.internal refused");
    }
    return value;
  };
  return {
    __typename: "Ticket",
    id,
    state,
    orderId,
    customerId,
    subject: ({ upTo }: { upTo?: number }) => subject.slice(0, upTo),
    notes: stored(`Notes on ${id}`),
    queue: stored("general"),
  };
}

const tickets = [
  ticket("t-1", "CLOSED", "Frayed rope", "o-1", "c-1"),
  ticket("t-2", "OPEN", "Small fenders", "o-2", "c-2"),
  ticket("t-3", "OPEN", "Opening hours", undefined, "c-1"),
];

const accounts = Object.entries({ "c-1": "priority", "c-2": "basic" }).map(([id, plan]) => ({
  __typename: "Account",
  id,
  plan,
  tickets: tickets.filter(({ customerId }) => customerId === id),
}));

function find<T extends { id: string }>(items: T[], id: string): T {
  const found = items.find((item) => item.id === id);
  if (found === undefined) {
    throw new GraphQLError(`There is no ${id}.`, { extensions: { code: "NOT_FOUND" } });
  }
  return found;
}

const received: string[] = [];

const roots = {
  ticket: ({ id }: { id: string }) => find(tickets, id),
  tickets: ({ filter }: { filter?: { state?: string } }) => tickets.filter(({ state }) => state === (filter?.state ?? state)),
  account: ({ id }: { id: string }) => find(accounts, id),
  accounts: ({ ids }: { ids: string[] }) => accounts.filter(({ id }) => ids.includes(id)).reverse(),
  search: () => [find(accounts, "c-1"), find(tickets, "t-1"), find(tickets, "t-2")],
  node: ({ id }: { id: string }) => find([...tickets, ...accounts], id),
  fail: ({ code, status }: { code: string; status?: number }) => {
    throw new GraphQLError("Ask db-7.internal:5432 why.", { extensions: { code, http: { status }, shard: "shard-7" } });
  },
  received: () => received.splice(0),
  open: ({ input }: { input: { subject: string; orderId?: string } }) => {
    if (input.subject === "") {
      throw new GraphQLError("A ticket needs a subject.", { extensions: { code: "BAD_USER_INPUT" } });
    }
    const opened = ticket(`t-${String(tickets.length + 1)}`, "OPEN", input.subject, input.orderId);
    tickets.push(opened);
    return opened;
  },
};

for (const [name, resolve] of Object.entries(roots)) {
  const field = schema.getQueryType()?.getFields()[name] ?? schema.getMutationType()?.getFields()[name];
  if (field === undefined) {
    throw new Error(`The schema has no root field ${name}.`);
  }
  field.resolve = (_, args) => resolve(args as never);
}

await serve(schema, {
  requestDidStart({ request: { query = "" } }) {
    if (!query.includes("received")) {
      received.push(query);
    }
    return Promise.resolve();
  },
});
