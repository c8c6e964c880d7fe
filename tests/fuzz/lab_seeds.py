"""Each format of libwb's, in several spellings. The first byte is lab_fuzzer.c's choice."""

PIXELS = bytes([10, 13, 255, 0, 35, 32])


def seeds():
    for text in "2 3\n1 -2 3\n4 500 6\n", "\ufeff3\r\n1,5\r\n.25 \r\n5E2,\r\n\x1a", "2\n4294967295 -2147483648":
        yield from (b"0" + text.encode(), b"1" + text.encode())
    for text in "1,-2,3\n4,5e2,6\n", 'sep=;\n1,5;"-2";3;\n0,25;1,234;inf;\n', '"1,5", 2\r,,\r3 4':
        yield from (b"2" + text.encode(), b"3" + text.encode())
    yield from (b"41.5\t-2\t\n0x10\t1e-40\t\n", b"51\t2\n3\t4\n")
    yield from (b"6P6\n2 1\n255\n" + PIXELS, b"6P5\r\n# note\r\n3 2 255\r\n" + PIXELS, b"6S6 1 3 2 255#\n" + PIXELS)
    yield from (b"7some text\n", b"F 1\n")
