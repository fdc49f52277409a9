// An Express service with a cookie login, which leaves errors to the framework.
import { randomUUID } from "node:crypto";
import type { AddressInfo } from "node:net";
import express from "express";
import session from "express-session";

declare module "express-session" {
  interface SessionData {
    user: string;
  }
}

const app = express();
app.use(express.json(), session({ secret: randomUUID(), resave: false, saveUninitialized: false }));

app.post("/login", (request, response) => {
  const { user, password } = request.body as { user: string; password: string };
  if (password !== "right") {
    response.sendStatus(401);
    return;
  }
  request.session.user = user;
  response.sendStatus(200);
});

app.post("/logout", (request, response) => {
  request.session.destroy(() => response.clearCookie("connect.sid").sendStatus(204));
});

app.get("/me", (request, response) => {
  if (request.session.user === undefined) {
    response.sendStatus(401);
    return;
  }
  response.json({ user: request.session.user, cookies: request.headers.cookie });
});

app.get("/broken", () => {
  throw new Error("ledger-7 is corrupt");
});

const server = app.listen(0, "127.0.0.1", () => {
  console.log(`listening, address 127.0.0.1:${String((server.address() as AddressInfo).port)}`);
});
