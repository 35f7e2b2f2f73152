// Package shop is a small application on Firestore, with three faults that its tests cannot show.
// The page "From a test run to a proven fix" has firedrill find them.
package shop

import (
	"context"
	"errors"
	"time"

	"cloud.google.com/go/firestore"
)

// PageSize is the number of products or orders on a page.
const PageSize = 10

// ErrSoldOut says that a product has too few left.
var ErrSoldOut = errors.New("sold out")

// Product is something for sale.
type Product struct {
	Name  string `firestore:"name"`
	Cents int    `firestore:"cents"`
	Stock int    `firestore:"stock"`
}

// Order is one customer's purchase of one product.
type Order struct {
	Customer  string    `firestore:"customer"`
	Product   string    `firestore:"product"`
	Quantity  int       `firestore:"quantity"`
	Cents     int       `firestore:"cents"`
	Status    string    `firestore:"status"`
	CreatedAt time.Time `firestore:"createdAt,serverTimestamp"`
}

// Shop is the application.
type Shop struct{ DB *firestore.Client }

// Catalogue returns a page of the products, by name. The first page is 0.
func (s Shop) Catalogue(ctx context.Context, page int) ([]Product, error) {
	return all[Product](ctx, s.DB.Collection("products").OrderBy("name", firestore.Asc).Offset(page*PageSize).Limit(PageSize))
}

// Checkout takes a product from stock, places an order for it and returns the order's ID.
func (s Shop) Checkout(ctx context.Context, customer, product string, quantity int) (string, error) {
	item, order := s.DB.Collection("products").Doc(product), s.DB.Collection("orders").NewDoc()
	return order.ID, s.DB.RunTransaction(ctx, func(_ context.Context, tx *firestore.Transaction) error {
		snapshot, err := tx.Get(item)
		if err != nil {
			return err
		}
		var p Product
		if err := snapshot.DataTo(&p); err != nil {
			return err
		}
		if p.Stock < quantity {
			return ErrSoldOut
		}
		return errors.Join(
			tx.Update(item, []firestore.Update{{Path: "stock", Value: p.Stock - quantity}}),
			tx.Create(order, Order{Customer: customer, Product: product, Quantity: quantity, Cents: quantity * p.Cents, Status: "placed"}),
			tx.Set(s.DB.Doc("stats/sales"), map[string]any{"orders": firestore.Increment(1)}, firestore.MergeAll),
		)
	})
}

// Ship marks an order as sent.
func (s Shop) Ship(ctx context.Context, order string) error {
	_, err := s.DB.Collection("orders").Doc(order).Update(ctx, []firestore.Update{{Path: "status", Value: "shipped"}})
	return err
}

// History returns a customer's newest orders.
func (s Shop) History(ctx context.Context, customer string) ([]Order, error) {
	return all[Order](ctx, s.DB.Collection("orders").Where("customer", "==", customer).OrderBy("createdAt", firestore.Desc).Limit(PageSize))
}

// Latest returns the whole shop's newest orders.
func (s Shop) Latest(ctx context.Context) ([]Order, error) {
	return all[Order](ctx, s.DB.Collection("orders").OrderBy("createdAt", firestore.Desc).Limit(PageSize))
}

// OrdersPlaced returns how many orders there have ever been.
func (s Shop) OrdersPlaced(ctx context.Context) (int, error) {
	snapshot, err := s.DB.Doc("stats/sales").Get(ctx)
	if err != nil {
		return 0, err
	}
	var sales struct {
		Orders int `firestore:"orders"`
	}
	err = snapshot.DataTo(&sales)
	return sales.Orders, err
}

func all[T any](ctx context.Context, q firestore.Query) ([]T, error) {
	snapshots, err := q.Documents(ctx).GetAll()
	items := make([]T, len(snapshots))
	for i, snapshot := range snapshots {
		err = errors.Join(err, snapshot.DataTo(&items[i]))
	}
	return items, err
}
