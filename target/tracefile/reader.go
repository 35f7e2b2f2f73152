package tracefile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

// Reader reads a trace.
type Reader struct {
	Header Header
	// CutShort is set once the trace has turned out to end in the middle of a record.
	CutShort bool

	in     *bufio.Reader
	frame  bytes.Buffer
	record Record
	count  int
}

var errDamaged = errors.New("its checksum or content is wrong")

// NewReader reads a trace's header.
func NewReader(in io.Reader) (*Reader, error) {
	r := &Reader{in: bufio.NewReaderSize(in, 1<<16)}
	if start, _ := r.in.Peek(len(magic)); !IsTrace(start) {
		return nil, errors.New("this is not a firedrill trace")
	}
	_, _ = r.in.Discard(len(magic)) // they were there to peek at
	frame, err := r.readFrame()
	// The version comes first: a later format may not fit this one's types.
	var version struct{ Format int }
	if err == nil {
		err = json.Unmarshal(frame, &version)
	}
	if err == nil && version.Format > Format {
		return nil, fmt.Errorf("the trace has format %d, and this firedrill reads format %d; use a newer one", version.Format, Format)
	}
	if err == nil && version.Format != Format {
		err = errDamaged
	}
	if err == nil {
		err = json.Unmarshal(frame, &r.Header)
	}
	if err != nil {
		return nil, fmt.Errorf("the trace's header is damaged: %w", err)
	}
	return r, nil
}

func (r *Reader) readFrame() ([]byte, error) {
	length, err := binary.ReadUvarint(r.in)
	if err == nil && length > maxFrame {
		err = errDamaged
	}
	if err != nil {
		return nil, err
	}
	frame, err := r.take(int(length) + crc32.Size)
	if errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, err
	}
	content, sum := frame[:length], frame[length:]
	if crc32.Checksum(content, crcTable) != binary.LittleEndian.Uint32(sum) {
		return nil, errDamaged
	}
	return content, nil
}

// take returns the next bytes, which are valid until the next read.
func (r *Reader) take(size int) ([]byte, error) {
	if size <= r.in.Size() {
		taken, err := r.in.Peek(size)
		_, _ = r.in.Discard(len(taken)) // they were there to peek at
		return taken, err
	}
	// The buffer grows only as bytes arrive, whatever the length claims.
	r.frame.Reset()
	_, err := io.CopyN(&r.frame, r.in, int64(size))
	return r.frame.Bytes(), err
}

// IsTrace reports whether a file that begins with these bytes is a trace.
func IsTrace(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

// Next returns the next record, which is valid until the one after, or io.EOF.
func (r *Reader) Next() (*Record, error) {
	r.count++
	frame, err := r.readFrame()
	if err != nil && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)) {
		r.CutShort = r.CutShort || errors.Is(err, io.ErrUnexpectedEOF)
		return nil, io.EOF
	}
	start, database := r.record.Start, r.record.Database
	if err == nil && !r.record.Decode(frame) {
		err = errDamaged
	}
	if err != nil {
		return nil, fmt.Errorf("record %d of the trace is damaged: %w", r.count, err)
	}
	if r.record.Start += start; r.record.Database == "" {
		r.record.Database = database
	}
	return &r.record, nil
}
