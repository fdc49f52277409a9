"""A FastAPI service that leaves all error handling to the framework."""

import socket
from typing import Annotated

import uvicorn
from fastapi import FastAPI, HTTPException, Query
from pydantic import BaseModel, Field

app = FastAPI(telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False})


class Line(BaseModel):
    unit_count: int = Field(gt=0)


class Order(BaseModel):
    customer_id: str = Field(min_length=3)
    order_lines: list[Line]


@app.post("/orders")
def place(order: Order) -> Order:
    return order


@app.get("/orders")
def search(page_size: Annotated[int, Query(le=100)]) -> list[Order]:
    raise RuntimeError(f"SELECT * FROM orders LIMIT {page_size} failed on db.internal")


@app.get("/orders/{order_id}")
def find(order_id: str) -> Order:
    raise HTTPException(404, f"There is no order {order_id}.")


with socket.create_server(("127.0.0.1", 0)) as listener:
    print(f"listening, address 127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app)).run([listener])
