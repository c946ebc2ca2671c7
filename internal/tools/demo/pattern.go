package demo

import "github.com/gpusrv/gpusrv/client"

// pattern gives each index a value that tells it from the others, as far as the type allows:
// once as an expression, and once in Go.
type pattern[T client.Number] struct {
	expr client.Expr[T]
	at   func(index uint32) T
}

// labels returns numbers of some bits. They are the indices while those fit. After that each
// round starts at a scattered place, so that no stride finds them repeating.
func labels(bits int, scatter uint32) pattern[uint32] {
	index := client.Index[uint32]()
	if bits == 32 {
		return pattern[uint32]{index, func(i uint32) uint32 { return i }}
	}
	round, rest := client.Const(uint32(1)<<bits), client.Const(uint32(1)<<(32-bits))
	return pattern[uint32]{
		index.Add(index.Div(round).Scale(scatter).Div(rest)).Rem(round),
		func(i uint32) uint32 { return (i + (i>>bits*scatter)>>(32-bits)) & (1<<bits - 1) },
	}
}

// The fractions of the golden ratio and of the root of two, whose multiples spread evenly.
const scatterReal, scatterImaginary = 0x9e3779b9, 0x6a09e667

// realPattern takes the bits of a whole number that T holds exactly.
func realPattern[T float32 | float64 | int32 | uint32 | uint8](bits int) pattern[T] {
	l := labels(bits, scatterReal)
	return pattern[T]{client.Convert[T](l.expr), func(i uint32) T { return T(l.at(i)) }}
}

// complexPattern has negative imaginary parts, so that neither part passes for the other.
func complexPattern[T complex64 | complex128](bits int) pattern[T] {
	re, im := labels(bits, scatterReal), labels(bits, scatterImaginary)
	return pattern[T]{
		client.Convert[T](re.expr).Complex(client.Convert[T](im.expr).Neg().Offset(-1)),
		func(i uint32) T { return T(complex(float64(re.at(i)), -1-float64(im.at(i)))) },
	}
}
