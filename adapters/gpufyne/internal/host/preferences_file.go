package host

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"fyne.io/fyne/v2"
)

var errDamaged = errors.New("the file is damaged")

// preferencesFile is the path of a file that holds one JSON object.
type preferencesFile string

// read returns nil for a file that is missing or empty, as it is for a moment when Fyne's own app saves it. With
// errDamaged it returns the values that come before the damage.
func (f preferencesFile) read() (values, error) {
	data, err := readText(string(f))
	if len(data) == 0 || err != nil {
		return nil, err
	}
	stored := values{}
	if err := stored.decode(data); err != nil {
		return stored, fmt.Errorf("%w: %w", errDamaged, err)
	}
	return stored, nil
}

// decode adds an object's members one at a time, so that an error costs only those that follow it.
func (v values) decode(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return errors.New("it is not a JSON object")
	}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return err
		}
		if last := value[len(value)-1]; '0' <= last && last <= '9' && decoder.InputOffset() == int64(len(data)) {
			return io.ErrUnexpectedEOF // The number may have lost digits.
		}
		var compact bytes.Buffer // Values are compared as bytes.
		if err := json.Compact(&compact, value); err != nil {
			return err
		}
		key, _ := token.(string)
		v[key] = compact.Bytes()
	}
	if _, err := decoder.Token(); err != nil {
		return err
	}
	if decoder.InputOffset() < int64(len(data)) {
		return errors.New("text follows the object")
	}
	return nil
}

func (f preferencesFile) write(v values) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false) // Values must read back byte for byte.
	if err := encoder.Encode(v); err != nil {
		return err
	}
	if err := checkFileSize(int64(data.Len())); err != nil {
		return err
	}
	return writeFile(string(f), data.Bytes())
}

// backUpDamaged keeps a copy of a damaged file, so that its owner can repair it. The copy is named after its content, so
// that repeated failed saves leave only one.
func (f preferencesFile) backUpDamaged() error {
	data, err := readFile(string(f))
	if err != nil {
		return err
	}
	kept := fmt.Sprintf("%s.damaged-%08x", f, crc32.ChecksumIEEE(data))
	if err := writeFile(kept, data); err != nil {
		return err
	}
	fyne.LogError("Keeping the old preferences as "+kept, errDamaged)
	return nil
}
