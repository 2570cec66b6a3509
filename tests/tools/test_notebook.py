from jupyter_client.manager import start_new_kernel


def test_the_magic_in_a_real_kernel():
    manager, client = start_new_kernel(kernel_name="python3")

    def run(code):
        messages = []
        client.execute_interactive(code, output_hook=messages.append, timeout=60)
        return {each["msg_type"]: each["content"] for each in messages}

    try:
        run(
            "%load_ext ladlang\nimport pandas as pd\nframe = pd.DataFrame({'x': [1, 5], 'name': ['a', '<b>']})\nleast = 3"
        )
        shown = run("%%lad\nlet large = frame where x > least\nlarge")["display_data"]["data"]["text/html"]
        assert "&lt;b&gt;" in shown and "1 row, 2 columns" in shown
        assert run("large.to_pandas().x.tolist()")["execute_result"]["data"]["text/plain"] == "[5]"
        assert "cover: exact" in run("%lad cover {00, 01}")["display_data"]["data"]["text/html"]
        assert run("%%lad\ncovr {0}")["error"]["traceback"][0] == "error: there is no query `covr`"
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
