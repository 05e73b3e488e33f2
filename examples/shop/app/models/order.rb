class Order < ApplicationRecord
  STATUSES = %i[cart paid shipped refunded].freeze

  belongs_to :customer
  has_many :line_items, dependent: :destroy
  has_many :products, through: :line_items

  enum :status, STATUSES
end
