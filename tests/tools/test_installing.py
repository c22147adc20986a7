import os
import subprocess

from support import ENVIRONMENT, ROOT, USERS_PATH, failure, written


def shell(script, folder):
    return subprocess.check_output(["bash", "-ec", script], cwd=folder, env={"PATH": USERS_PATH}, text=True)


def test_a_launcher_works_through_a_symlink(tmp_path):
    (tmp_path / "mytag").symlink_to(ROOT / "bin" / "tag")
    assert '"form":["Ciao"]' in shell("""echo '{"text": "Ciao"}' | ./mytag""", tmp_path)


def test_bash_completes_options(tmp_path):
    script = """source <(vaglio --completion bash); COMP_WORDS=(train-svm --wei) COMP_CWORD=1
        $(complete -p train-svm | sed 's/.*-F //'); echo "${COMPREPLY[@]}" """
    assert shell(script, tmp_path) == "--weighting\n"


def without(module, folder):
    written(folder / f"{module}.py", f"raise ModuleNotFoundError(name='{module}')")
    return ENVIRONMENT | {"PYTHONPATH": f"{folder}{os.pathsep}{ROOT / 'lib'}"}


def test_missing_gensim_names_the_command_that_builds_it(tmp_path):
    corpus = written(tmp_path / "corpus.txt", "Ottima posizione.\n")
    arguments = ("embeddings", "--lines", corpus, "-o", tmp_path / "my.lexicon")
    assert "make gensim VENV=" in failure("build-lexicon", *arguments, env=without("gensim", tmp_path))


def test_a_missing_extra_names_the_command_that_installs_it(tmp_path):
    environment = without("distributed", tmp_path)
    assert "pip install '.[cluster]'" in failure("tag", "--cluster", "tcp://127.0.0.1:9", env=environment)
