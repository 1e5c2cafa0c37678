#!/bin/sh
# Runs MariaDB for one case, on a copy of an empty data folder that the first case makes.
# The copy lives in memory where only that case can reach it, so it is small and needs no passwords.
set -e
empty=/opt/recorder/empty-database
settings='--no-defaults --user=root --datadir=/run/database --innodb-buffer-pool-size=32M --innodb-log-file-size=8M
  --innodb-file-per-table=0 --innodb-undo-tablespaces=0 --innodb-doublewrite=0 --innodb-use-native-aio=0'
(
	flock 9
	[ -d $empty ] && exit
	mariadb-install-db $settings --skip-test-db --skip-name-resolve
	# A folder is an empty database. slurmdbd stops if it has to make its own.
	mkdir /run/database/slurm_acct_db
	mv -T /run/database $empty.part
	mv $empty.part $empty
) 9>$empty.lock
cp -r $empty /run/database
exec mariadbd $settings --socket=/run/database.socket --bind-address=127.0.0.1 --skip-grant-tables --innodb-snapshot-isolation=OFF
