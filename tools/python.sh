# Sets PYTHON, unless it is set: the active environment's if it has the package, else quickstart.sh's.
if [[ -z ${PYTHON:-} ]]; then
    PYTHON=python
    quickstart_python=$(dirname "${BASH_SOURCE[0]}")/../.venv/bin/python
    if [[ -x $quickstart_python ]] && ! python -I -c "import uav_mmyolo" 2>/dev/null; then
        PYTHON=$quickstart_python
    fi
fi
