package shop_test

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"cloud.google.com/go/firestore"

	"github.com/firedrill/firedrill/docs/shop"
)

const products = 45

// newShop empties the database and stocks it.
func newShop(t *testing.T) shop.Shop {
	t.Helper()
	if os.Getenv("FIRESTORE_EMULATOR_HOST") == "" {
		t.Skip("needs a Firestore emulator: firedrill serve -- go test ./docs/shop")
	}
	db := must(firestore.NewClient(t.Context(), "demo-shop"))
	t.Cleanup(func() { db.Close() })
	for _, collection := range []string{"products", "orders", "stats"} {
		for _, old := range must(db.Collection(collection).Documents(t.Context()).GetAll()) {
			must(old.Ref.Delete(t.Context()))
		}
	}
	for i := range products {
		product := shop.Product{Name: fmt.Sprintf("Teapot %02d", i), Cents: 500 + 100*i, Stock: 20}
		must(db.Collection("products").Doc(fmt.Sprint("product", i)).Set(t.Context(), product))
	}
	return shop.Shop{DB: db}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTheCatalogueHasPages(t *testing.T) {
	s := newShop(t)
	for page, want := range []int{10, 10, 10, 10, 5} {
		got := must(s.Catalogue(t.Context(), page))
		if len(got) != want || got[0].Name != fmt.Sprintf("Teapot %d0", page) {
			t.Errorf("page %d is %v", page, got)
		}
	}
}

func TestCheckoutTakesFromStock(t *testing.T) {
	s := newShop(t)
	must(s.Checkout(t.Context(), "alice", "product0", 15))
	if left := must(s.Catalogue(t.Context(), 0))[0].Stock; left != 5 {
		t.Errorf("%d are left", left)
	}
	if _, err := s.Checkout(t.Context(), "bob", "product0", 6); !errors.Is(err, shop.ErrSoldOut) {
		t.Errorf("buying too many gave %v", err)
	}
}

func TestOrdersAreCounted(t *testing.T) {
	s := newShop(t)
	for i := range 12 {
		must(s.Checkout(t.Context(), "alice", fmt.Sprint("product", i), 1))
	}
	if placed := must(s.OrdersPlaced(t.Context())); placed != 12 {
		t.Errorf("%d orders were counted", placed)
	}
	if latest := must(s.Latest(t.Context())); len(latest) != shop.PageSize || latest[0].Product != "product11" {
		t.Errorf("the latest orders are %v", latest)
	}
}

func TestCustomersSeeTheirOwnOrders(t *testing.T) {
	s := newShop(t)
	order := must(s.Checkout(t.Context(), "alice", "product1", 2))
	must(s.Checkout(t.Context(), "bob", "product2", 1))
	if err := s.Ship(t.Context(), order); err != nil {
		t.Fatal(err)
	}
	if history := must(s.History(t.Context(), "alice")); len(history) != 1 || history[0].Cents != 1200 || history[0].Status != "shipped" {
		t.Errorf("the history is %v", history)
	}
}
