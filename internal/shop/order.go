package shop

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	statusPlaced    = "PLACED"
	statusShipped   = "SHIPPED"
	statusDelivered = "DELIVERED"

	maxLines      = 20
	maxQuantity   = 1000
	maxCityLength = 100
)

// An order never changes once made, so it is shared without a lock.
type order struct {
	ID         string  `json:"id"`
	Status     string  `json:"status"`
	CustomerID string  `json:"customerId"`
	Address    address `json:"address"`
	Lines      []line  `json:"lines"`
	Total      float64 `json:"total"`

	input          orderInput
	idempotencyKey string
}

type address struct {
	City string `json:"city"`
}

type line struct {
	Product  product `json:"product"`
	Quantity int     `json:"quantity"`
}

type orderInput struct {
	CustomerID string      `json:"customerId"`
	Address    address     `json:"address"`
	Lines      []lineInput `json:"lines"`
}

type lineInput struct {
	SKU      string `json:"sku"`
	Quantity int    `json:"quantity"`
}

func newOrder(number int, status string, input orderInput) *order {
	made := &order{
		ID:         fmt.Sprintf("o-%d", number),
		Status:     status,
		CustomerID: input.CustomerID,
		Address:    input.Address,
		input:      input,
	}
	var cents float64
	for _, wanted := range input.Lines {
		item := sampleProducts[wanted.SKU]
		made.Lines = append(made.Lines, line{Product: item, Quantity: wanted.Quantity})
		cents += math.Round(item.Price*100) * float64(wanted.Quantity)
	}
	made.Total = cents / 100
	return made
}

func (in orderInput) equal(other orderInput) bool {
	return in.CustomerID == other.CustomerID && in.Address == other.Address && slices.Equal(in.Lines, other.Lines)
}

func (in orderInput) validate() []fieldError {
	var errors []fieldError
	reject := func(pointer, detail string) {
		errors = append(errors, fieldError{Pointer: pointer, Detail: detail})
	}
	if _, ok := sampleCustomers[in.CustomerID]; !ok {
		reject("#/customerId", "is not a known customer")
	}
	if city := in.Address.City; strings.TrimSpace(city) == "" || utf8.RuneCountInString(city) > maxCityLength {
		reject("#/address/city", fmt.Sprintf("must have from 1 to %d characters", maxCityLength))
	}
	if len(in.Lines) == 0 || len(in.Lines) > maxLines {
		reject("#/lines", fmt.Sprintf("must have from 1 to %d lines", maxLines))
		return errors
	}
	for i, wanted := range in.Lines {
		if _, ok := sampleProducts[wanted.SKU]; !ok {
			reject(fmt.Sprintf("#/lines/%d/sku", i), "is not a known product")
		}
		if wanted.Quantity < 1 || wanted.Quantity > maxQuantity {
			reject(fmt.Sprintf("#/lines/%d/quantity", i), fmt.Sprintf("must be from 1 to %d", maxQuantity))
		}
	}
	return errors
}

func (in orderInput) checkStock() *problem {
	needed := map[string]int{}
	for _, wanted := range in.Lines {
		item := sampleProducts[wanted.SKU]
		needed[item.SKU] += wanted.Quantity
		switch {
		case item.warehouseDown:
			return &problem{Status: http.StatusServiceUnavailable, Code: "STOCK_DOWN",
				Detail: "The warehouse is not answering.", Retryable: true, retryAfter: warehouseRetryDelay}
		case needed[item.SKU] > item.stock:
			return &problem{Status: http.StatusConflict, Code: "STOCK_UNAVAILABLE",
				Detail: fmt.Sprintf("%s has %d in stock.", item.Name, item.stock)}
		}
	}
	return nil
}
