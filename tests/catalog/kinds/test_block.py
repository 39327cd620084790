"""Block ciphers: the lengths that their modes take."""


def test_cbc_takes_only_a_positive_number_of_whole_blocks(workspace):
    chosen = ("speck-64-128/ref", "-s", "cbc", "-p", "cortex-m3", "--flags=-O2", "--format=json")
    records = workspace.cli("run", *chosen, "--bytes=0,5,8").records
    by_length = {each["message_bytes"]: (each["status"], each["reason"]) for each in records}
    assert by_length == {
        0: ("unsupported", "CBC needs a message of at least one block"),
        5: ("unsupported", "5 bytes are no whole number of 8-byte blocks"),
        8: ("ok", None),
    }
