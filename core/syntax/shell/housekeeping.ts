import { baseName } from '../../base/paths';
import { words } from '../../base/spelling';
import { FOLDER } from './scope';

/** Programs and builtins that prepare, look or tidy up, and take no time to speak of. */
const HOUSEKEEPING = new Set(
  words(`
  . : [ alias bg bind builtin caller cd command compgen complete declare dirs disown echo enable export false fg getopts
  hash help history jobs kill let local logout mapfile popd printf pushd pwd read readarray readonly set setenv shift
  shopt source test times trap true type typeset ulimit umask unalias unlimit limit unset unsetenv rehash setopt
  module ml modulecmd lmod spack conda mamba micromamba activate deactivate workon pyenv virtualenv pip pip2 pip3 pipx
  use reuse unuse vpkg_require vpkg_devrequire restore-modules flight eb direnv
  cp mv rm rmdir mkdir mktemp mkfifo ln ls ll dir tree touch chmod chown chgrp setfacl getfacl stat du df find file
  install rename sync rsync scp sftp wget curl tar gzip gunzip zcat bzip2 bunzip2 xz unxz zip unzip zstd md5sum sha1sum
  sha256sum basename dirname realpath readlink lfs quota myquota dos2unix mount flock lockfile sbcast sgather
  ws_allocate ws_find ws_list ws_release ws_extend weka vmtouch beegfs-ctl conda-pack conda-unpack dmget dmput hsi htar
  cat tac head tail less more grep egrep fgrep zgrep sed awk gawk cut tr sort uniq wc paste join comm diff cmp tee seq
  expr bc dc jq yq column nl rev shuf split fold fmt od xxd base64 envsubst yes numfmt tput clear logger
  date cal hostname uname arch whoami who w id groups uptime env printenv which whereis man ldd ldconfig locale tty
  nproc lscpu lspci lsblk lsmem lsmod lsof lsb_release lstopo lstopo-no-graphics hwloc-ls hwloc-info hwloc-calc numastat
  free vmstat iostat mpstat top htop ps pgrep pkill killall pidof pstree watch getconf getent sysctl dmesg
  ip ifconfig ping host nslookup dig ss netstat ibstat ibstatus ibv_devinfo ibv_devices ibdev2netdev fi_info ucx_info ompi_info
  nvidia-smi nvidia-cuda-mps-control nvidia-debugdump rocm-smi amd-smi rocminfo xpu-smi sycl-ls clinfo gpustat nvtop dcgmi
  git gh svn hg mail mailx sendmail kinit klist aklog ssh-keygen ssh-keyscan ssh-add ssh-agent uuidgen openssl
  wandb huggingface-cli
  sacct sacctmgr sstat sreport sdiag seff jobstats my_job_statistics jobinfo qstat qsub bsub sbatch sleep
  gcc g++ cc CC c++ gfortran ftn clang clang++ icc icpc ifort icx icpx ifx nvcc nvc nvc++ nvfortran hipcc
  mpicc mpicxx mpic++ mpiCC mpif77 mpif90 mpifort mpiicc mpiicpc mpiifort javac make cmake apt apt-get yum dnf
`),
);

/** Programs whose first argument says whether they do work. */
const SETTING_UP: Readonly<Record<string, RegExp>> = {
  singularity: /^(pull|build|cache|inspect|version)$/,
  apptainer: /^(pull|build|cache|inspect|version)$/,
  enroot: /^(import|create|remove|list)$/,
  docker: /^(pull|build|login|images|ps|rm|rmi|load)$/,
  uv: /^(sync|pip|venv|add|lock|python)$/,
  poetry: /^(install|shell|env|lock|config)$/,
  pixi: /^(install|shell-hook)$/,
  numactl: /^(-H|--hardware|-s|--show)$/,
  taskset: /^-(a?c?p|pc)$/,
  ray: /^(stop|status)$/,
  accelerate: /^(env|config)$/,
};

/** A program in the user's own folder is theirs, whatever its name, and keeps its path. */
export const commandName = (path: string): string =>
  /^\.\.?\//.test(path) || (path.startsWith(`${FOLDER}/`) && !path.includes('/bin/')) ? path : baseName(path);

export const isPython = (name: string): boolean => /^(i?python|pypy)[\d.]*$/.test(name);

/** A line of Python that only imports and prints, as scripts use to log their versions. */
const onlyPrints = (code: string): boolean =>
  code.split(/[;\n]/).every((statement) => /^\s*(import |from \S+ import |print\b|assert |#|$)/.test(statement));

/** A name that is not known is taken to be work. */
export function isHousekeeping([path = '', ...args]: readonly string[]): boolean {
  const name = commandName(path);
  const [first = '', second = ''] = args;
  if (args.length === 1 && /^(--version|-version|-V|--help)$/.test(first)) return true;
  if (isPython(name))
    return first === '-m'
      ? /^(pip|venv|site|torch\.utils\.collect_env)$/.test(second)
      : first === '-c' && onlyPrints(second);
  if (/^(conda|mamba|micromamba)$/.test(name)) return first !== 'run';
  if (Object.hasOwn(SETTING_UP, name)) return SETTING_UP[name]?.test(first) ?? false;
  return HOUSEKEEPING.has(name);
}
