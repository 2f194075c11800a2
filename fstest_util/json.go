package fstest_util

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
)

// labels is how many levels of keys lie between a top-level block's type and its
// body.
var labels = map[string]int{
	"resource": 2, "data": 2, "ephemeral": 2, "action": 2,
	"variable": 1, "output": 1, "module": 1, "provider": 1, "check": 1,
}

func jsonOutline(text []byte) ([]string, bool) {
	if !json.Valid(text) {
		return nil, false
	}
	dec := json.NewDecoder(bytes.NewReader(text))
	dec.UseNumber()
	return valueOutline(dec, nil), true
}

// valueOutline reads the next value, which is valid and lies under the given keys.
func valueOutline(dec *json.Decoder, keys []string) []string {
	token, _ := dec.Token()
	opener, nested := token.(json.Delim)
	if !nested {
		scalar, _ := json.Marshal(token)
		return []string{string(scalar)}
	}
	// The key "//" is a comment in the body of the file or of a top-level block. Deeper down it may be a
	// key of a map, and only a schema could tell.
	isBody := len(keys) == 0 || len(keys) == 1+labels[keys[0]]
	var entries []entry
	for dec.More() {
		if opener == '[' {
			entries = append(entries, entry{"", valueOutline(dec, keys)})
			continue
		}
		token, _ := dec.Token()
		key := fmt.Sprint(token)
		lines := valueOutline(dec, append(keys, key))
		lines[0] = strconv.Quote(key) + ": " + lines[0]
		if key != "//" || !isBody {
			entries = append(entries, entry{key, lines})
		}
	}
	closer, _ := dec.Token()
	return enclose(opener.String(), flatten(entries), fmt.Sprint(closer))
}
