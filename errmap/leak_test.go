package errmap

import "testing"

func TestLeaksAreCaught(t *testing.T) {
	for _, text := range []string{
		"see https://orders.example/debug", "postgres://app:pw@db/shop", "visit www.example.com",
		"no route to 10.0.0.7.", "peer 192.168.1.20:443 hung up", "from [::1]:8080", "fe80::1%eth0 is down",
		"2001:db8:0:0:0:0:2:1: refused", "addr:2001:db8::1", "user@10.0.0.7",
		"db:5432 refused", "localhost:81", "cache.prod.example:26", "lookup orders.internal failed", "orders.shop.svc.cluster.local",
		"connect ECONNREFUSED", "open /etc/shop/key: denied", `C:\inetpub\shop`,
		"main.go:42 +0x1d", "goroutine 7 [running]:", "runtime error: index out of range",
		"at shop.orders.place(Orders.java:88)", `File "views.py", line 12, in post`, "Traceback (most recent call last):",
		"at place (orders.js:10:15)", "orders.rb:7:in 'place'", "in Orders.php on line 9", "#0 Orders.php(19)",
		"in Orders.cs:line 31", "thread 'main' panicked at",
		"SELECT name FROM users", "select * from orders", "select id, total from orders", "select o.total from orders o",
		"select name from users where email = 'a'", "insert into orders (id) values (1)", "update orders set total = 1",
		"delete from orders where id = 1", "pq: deadlock", `duplicate key value violates unique constraint "orders_pkey"`,
		"Error 1062 (23000): Duplicate entry", "ORA-00942", "UNIQUE constraint failed: users.email",
		`relation "orders" does not exist`, "E11000 duplicate key error", "sql: no rows in result set", "Key (id)=(1) already exists",
		"java.lang.NullPointerException", "cannot construct com.shop.Order", "could not be converted to System.Int32",
		"Shop.Models.Order", "psycopg2.errors.UniqueViolation", "ActiveRecord::RecordNotFound", `App\Models\Order`,
		"IllegalStateException", "TypeError: x is undefined", `strconv.Atoi: parsing "x"`, "into Go struct field Order.total",
		"<html><body>Bad Gateway", "<!DOCTYPE html>", "<b>no</b>", `<img src=x onerror=alert(1)>`, "one<br/>two",
	} {
		if !leaks(text) {
			t.Errorf("passed %q", text)
		}
	}
}

func TestCallerSentencesPass(t *testing.T) {
	for _, text := range []string{
		"Select a size from the list", "Please select one from below", "Select a store from the map where it is shown",
		"Update your address to set a delivery date", "Insert into the slot", "Delete from your cart first",
		"quantity must be at most 10", "lines[0].quantity is required", "Lines[0].Quantity is required",
		"input.address.postCode is too long", "The Address.City field is required.",
		"Delivery is at 10:30", "Opens at 10:30:15", "not before 2027-01-02T10:30:00+01:00", "ratio must be 16:9", "max:10",
		"billing@example.com is taken", "Sales.EuWest@Example.com is taken", "a.b.Team@mail.example.com is taken",
		"must be < 10 and > 2", "use <name>", "1 < x <= 5", "total is 1,234.50", "version 1.2.3 is too old",
		"Only 2 left of SKU-123.", "e.g. a U.S. address", "report.pdf is too large", "Order o-1 was not found",
		"Error: try again", "Die Größe ist ungültig", "在庫がありません", "and/or 1/2/2027",
	} {
		if leaks(text) {
			t.Errorf("hid %q", text)
		}
	}
}
