package keyviz

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"
)

// Spots is a layer's spots. There can be millions, so they are saved as varints.
type Spots []Spot

var errSpots = errors.New("a heatmap's figures are cut short or out of range")

// MarshalText implements encoding.TextMarshaler. It writes one field of every
// spot after another, and places as differences, which compresses well.
func (s Spots) MarshalText() ([]byte, error) {
	var columns [spotFields][]byte
	var last Spot
	for _, spot := range s {
		fields := [spotFields]uint32{
			uint32(spot.Kind), uint32(spot.Column - last.Column), uint32(spot.Bucket - last.Bucket), uint32(spot.Extent),
			spot.Count, spot.Mean, spot.Worst,
		}
		for i, field := range fields {
			columns[i] = binary.AppendUvarint(columns[i], uint64(field))
		}
		last = spot
	}
	packed := binary.AppendUvarint(nil, uint64(len(s)))
	for _, column := range columns {
		packed = append(packed, column...)
	}
	return base64.StdEncoding.AppendEncode(nil, packed), nil
}

const spotFields = 7

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Spots) UnmarshalText(text []byte) error {
	packed, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil {
		return err
	}
	var numbers []uint32
	for len(packed) > 0 {
		number, size := binary.Uvarint(packed)
		if size <= 0 || number > math.MaxUint32 {
			return errSpots
		}
		numbers, packed = append(numbers, uint32(number)), packed[size:]
	}
	if len(numbers) == 0 || uint64(numbers[0])*spotFields != uint64(len(numbers)-1) {
		return errSpots
	}
	*s = make(Spots, numbers[0])
	var last Spot
	for i := range *s {
		field := func(n int) uint32 { return numbers[1+n*len(*s)+i] }
		last = Spot{
			Kind: Kind(field(0)), Column: last.Column + uint16(field(1)), Bucket: last.Bucket + uint16(field(2)), Extent: uint16(field(3)),
			Count: field(4), Mean: field(5), Worst: field(6),
		}
		(*s)[i] = last
	}
	return nil
}
