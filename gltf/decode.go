package gltf

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// decoder fills a document from valid JSON. It differs from json.Unmarshal wherever that
// would misread a model without an error:
//
//   - null is the wrong type for every property that is read;
//   - a property's name must match in case too, and any other is ignored;
//   - a property that is given twice replaces the first, and is not merged with it;
//   - a field with the tag required must be there.
//
// A field's property is its json tag, or else its name with a small first letter. An error
// calls an element of an array by the field's item tag, if it has one.
type decoder struct {
	tokens     *json.Decoder
	properties map[reflect.Type][]property
}

// property is a field of a struct.
type property struct {
	name, item string
	index      []int
	required   bool
}

// decodeError is an error and its location in the JSON.
type decodeError struct {
	items   string // such as "mesh 0, primitive 2"
	path    string // the location within the last item, such as ".targets[1].POSITION"
	problem string
}

func (e *decodeError) Error() string {
	var parts []string
	for _, part := range []string{e.items, strings.TrimPrefix(e.path, "."), e.problem} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ": ")
}

func decode[T document | header](text []byte, into *T) error {
	d := decoder{json.NewDecoder(bytes.NewReader(text)), make(map[reflect.Type][]property)}
	d.tokens.UseNumber()
	if err := d.value(reflect.ValueOf(into).Elem(), ""); err != nil {
		return err
	}
	return nil
}

// next returns the next token. It cannot fail, since the text is valid JSON.
func (d *decoder) next() json.Token {
	token, _ := d.tokens.Token()
	return token
}

func (d *decoder) value(v reflect.Value, item string) *decodeError {
	v.SetZero()
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	token := d.next()
	switch {
	case token == json.Delim('{') && v.Kind() == reflect.Struct:
		return d.object(v)
	case token == json.Delim('{') && v.Kind() == reflect.Map:
		return d.dictionary(v)
	case token == json.Delim('[') && v.Kind() == reflect.Slice:
		return d.array(v, item)
	case setScalar(v, token):
		return nil
	}
	return &decodeError{problem: fmt.Sprintf("found %s, where %s belongs", tokenName(token), typeName(v.Type()))}
}

func (d *decoder) object(v reflect.Value) *decodeError {
	properties := d.propertiesOf(v.Type())
	var seen uint64 // a bit for each property
	for d.tokens.More() {
		name, i := d.next(), 0
		for i < len(properties) && name != properties[i].name {
			i++
		}
		if i == len(properties) {
			_ = d.tokens.Decode(new(json.RawMessage)) // the text is valid
			continue
		}
		p := &properties[i]
		seen |= 1 << i
		if err := d.value(v.FieldByIndex(p.index), p.item); err != nil {
			return err.within("." + p.name)
		}
	}
	d.next()
	for i, p := range properties {
		if p.required && seen&(1<<i) == 0 {
			return &decodeError{problem: "it has no " + p.name}
		}
	}
	return nil
}

func (d *decoder) dictionary(v reflect.Value) *decodeError {
	v.Set(reflect.MakeMap(v.Type()))
	for d.tokens.More() {
		name, element := d.next(), reflect.New(v.Type().Elem()).Elem()
		if err := d.value(element, ""); err != nil {
			return err.within(fmt.Sprintf(".%.80s", name))
		}
		v.SetMapIndex(reflect.ValueOf(name), element)
	}
	d.next()
	return nil
}

func (d *decoder) array(v reflect.Value, item string) *decodeError {
	v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	for i := 0; d.tokens.More(); i++ {
		v.Grow(1)
		v.SetLen(i + 1)
		err := d.value(v.Index(i), "")
		if err == nil {
			continue
		}
		if item == "" {
			return err.within(fmt.Sprintf("[%d]", i))
		}
		err.items = strings.TrimSuffix(fmt.Sprintf("%s %d, %s", item, i, err.items), ", ")
		return err
	}
	d.next()
	return nil
}

// within prepends a step to e's path, unless the path already starts at a named item.
func (e *decodeError) within(step string) *decodeError {
	if e.items == "" {
		e.path = step + e.path
	}
	return e
}

func (d *decoder) propertiesOf(t reflect.Type) []property {
	properties, known := d.properties[t]
	if known {
		return properties
	}
	for _, f := range reflect.VisibleFields(t) {
		if !f.Anonymous {
			name := cmp.Or(f.Tag.Get("json"), strings.ToLower(f.Name[:1])+f.Name[1:])
			properties = append(properties, property{name, f.Tag.Get("item"), f.Index, f.Tag.Get("required") != ""})
		}
	}
	d.properties[t] = properties
	return properties
}

// setScalar stores a token in v, and reports whether it has v's type.
func setScalar(v reflect.Value, token json.Token) bool {
	number, isNumber := token.(json.Number)
	switch {
	case isNumber && v.CanFloat():
		f, err := strconv.ParseFloat(string(number), v.Type().Bits())
		v.SetFloat(f)
		return err == nil
	case isNumber && v.Type() == reflect.TypeFor[natural](): // 3.0 and 3e2 are whole too, as the specification asks
		f, err := number.Float64()
		v.SetInt(int64(f))
		return err == nil && f >= 0 && f < 1<<naturalBits && f == math.Trunc(f)
	case reflect.TypeOf(token) == v.Type(): // a string or a bool
		v.Set(reflect.ValueOf(token))
		return true
	}
	return false
}

func tokenName(token json.Token) string {
	switch token {
	case nil:
		return "null"
	case json.Delim('{'):
		return "an object"
	case json.Delim('['):
		return "an array"
	}
	if text, ok := token.(string); ok {
		return fmt.Sprintf("%.24q", text)
	}
	return fmt.Sprintf("%.24s", fmt.Sprint(token))
}

func typeName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Int64:
		return "a whole number from 0"
	case reflect.Float32:
		return "a single-precision number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "an array"
	case reflect.Struct, reflect.Map:
		return "an object"
	}
	return "a " + t.Kind().String()
}
