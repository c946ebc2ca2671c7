package client_test

import (
	"errors"
	"fmt"

	"github.com/gpusrv/gpusrv/client"
)

func ExampleWideSum() {
	c, stop := embedded()
	defer stop()
	samples := must(client.NewArrayOf(c, nil, []uint8{200, 100}, client.ArrayOptions{}))
	defer samples.Release()

	_, err := samples.Sum()
	fmt.Println(errors.Is(err, client.ErrOverflow))
	fmt.Println(must(client.WideSum[int64](samples)))
	// Output:
	// true
	// 300
}
